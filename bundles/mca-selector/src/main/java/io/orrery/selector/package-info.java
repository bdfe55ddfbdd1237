@NullMarked
package io.orrery.selector;

import org.jspecify.annotations.NullMarked;
