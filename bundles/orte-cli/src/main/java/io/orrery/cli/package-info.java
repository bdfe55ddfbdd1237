/** The entry to the commands, each of which has a package of its own. */
@NullMarked
package io.orrery.cli;

import org.jspecify.annotations.NullMarked;
