/** The resident virtual machine: its server, its Java client, and the commands that it serves. */
@NullMarked
package io.orrery.cli.dvm;

import org.jspecify.annotations.NullMarked;
