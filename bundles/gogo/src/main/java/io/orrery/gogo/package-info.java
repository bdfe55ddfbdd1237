/** Commands for the shell of an OSGi host. */
@NullMarked
package io.orrery.gogo;

import org.jspecify.annotations.NullMarked;
