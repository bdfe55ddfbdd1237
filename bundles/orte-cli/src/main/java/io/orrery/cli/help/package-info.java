/** The list of all commands. */
@NullMarked
package io.orrery.cli.help;

import org.jspecify.annotations.NullMarked;
