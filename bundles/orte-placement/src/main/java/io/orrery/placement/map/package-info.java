/** Decides which node each process goes on, and which rank it gets. */
@NullMarked
package io.orrery.placement.map;

import org.jspecify.annotations.NullMarked;
