/** Decides which CPUs of its node each process is bound to. */
@NullMarked
package io.orrery.placement.bind;

import org.jspecify.annotations.NullMarked;
