/** The programs that {@code benchmarks/run} starts. */
@NullMarked
package io.orrery.benchmarks;

import org.jspecify.annotations.NullMarked;
