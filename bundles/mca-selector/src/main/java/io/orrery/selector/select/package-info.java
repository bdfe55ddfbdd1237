/** Asks a framework's components, and picks the winners. */
@NullMarked
package io.orrery.selector.select;

import org.jspecify.annotations.NullMarked;
