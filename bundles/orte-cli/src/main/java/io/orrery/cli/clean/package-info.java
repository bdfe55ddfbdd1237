/** {@code orrery clean}. */
@NullMarked
package io.orrery.cli.clean;

import org.jspecify.annotations.NullMarked;
