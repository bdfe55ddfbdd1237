/** The events of a whole virtual machine, kept in a file so that they can be replayed. */
@NullMarked
package io.orrery.head.history;

import org.jspecify.annotations.NullMarked;
