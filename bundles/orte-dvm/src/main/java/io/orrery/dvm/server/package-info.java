/** Admits clients, and lends their streams and signals to the commands. */
@NullMarked
package io.orrery.dvm.server;

import org.jspecify.annotations.NullMarked;
