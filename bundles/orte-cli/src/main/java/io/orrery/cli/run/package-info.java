/** {@code orrery run}, and its other names such as {@code mpirun}. */
@NullMarked
package io.orrery.cli.run;

import org.jspecify.annotations.NullMarked;
