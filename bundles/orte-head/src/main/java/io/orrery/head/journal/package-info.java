/** The file from which a virtual machine goes on after any end. docs/journal.md has its format. */
@NullMarked
package io.orrery.head.journal;

import org.jspecify.annotations.NullMarked;
