/** The messages between a resident DVM and a program that is connected to it. Both are of one release, so the format is free to change. */
@NullMarked
package io.orrery.dvm.remote;

import org.jspecify.annotations.NullMarked;
