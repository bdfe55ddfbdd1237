/** The commands that the DVM runs for its clients. */
@NullMarked
package io.orrery.dvm.commands;

import org.jspecify.annotations.NullMarked;
