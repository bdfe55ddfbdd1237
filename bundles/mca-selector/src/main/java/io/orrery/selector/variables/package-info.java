/** Reads the sources of variables, and layers them into a job's settings. */
@NullMarked
package io.orrery.selector.variables;

import org.jspecify.annotations.NullMarked;
