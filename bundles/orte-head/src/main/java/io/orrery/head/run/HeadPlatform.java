package io.orrery.head.run;

import io.orrery.head.input.InputPump;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Scheduler;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * The threads and the memory that the head runs on. A simulation has its own.
 *
 * @param workers for the user's code, and whatever else may block for long
 * @param usedArrays takes the arrays of output that has been written, for reuse
 */
public record HeadPlatform(
        Scheduler loop,
        Executor workers,
        MemoryBudget memory,
        Consumer<byte[]> usedArrays,
        InputPump.Readiness readiness) {}
