@NullMarked
package io.orrery.link.launch;

import org.jspecify.annotations.NullMarked;
