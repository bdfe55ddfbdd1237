/** The DVM's side of a program's connection: it makes the program's calls, and stands in for its streams and listeners. */
@NullMarked
package io.orrery.dvm.session;

import org.jspecify.annotations.NullMarked;
