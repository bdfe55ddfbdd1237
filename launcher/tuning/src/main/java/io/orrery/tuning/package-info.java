/** Does at build time what the JVM would otherwise do at each start. */
@NullMarked
package io.orrery.tuning;

import org.jspecify.annotations.NullMarked;
