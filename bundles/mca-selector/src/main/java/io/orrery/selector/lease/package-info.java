/** Keeps a component active and installed for as long as something uses it. */
@NullMarked
package io.orrery.selector.lease;

import org.jspecify.annotations.NullMarked;
