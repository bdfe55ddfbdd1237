/** A resident DVM and its jobs, as a program that is connected to it sees them. */
@NullMarked
package io.orrery.dvm.connected;

import org.jspecify.annotations.NullMarked;
