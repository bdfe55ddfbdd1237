@NullMarked
package io.orrery.link;

import org.jspecify.annotations.NullMarked;
