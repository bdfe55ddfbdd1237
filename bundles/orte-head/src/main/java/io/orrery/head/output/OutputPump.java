package io.orrery.head.output;

import io.orrery.api.Output;
import io.orrery.head.job.Roster;
import io.orrery.support.Scheduler;
import io.orrery.support.SerialExecutor;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries a job's output from the event loop to its destination, which may block. Its methods and its callbacks
 * belong to the loop. The nodes' windows bound its queue.
 */
public final class OutputPump {
    private static final Duration TICK = Duration.ofMillis(25);

    /** How long a job that was told to stop still waits for a destination that takes nothing. */
    private static final Duration STALL_PATIENCE = Duration.ofMillis(1500);

    private interface Step {
        void run() throws IOException;
    }

    private final Destination destination;

    private final boolean isRaw;
    private final Scheduler loop;
    private final Consumer<byte[]> usedArrays;
    private final Executor writer;
    private final Consumer<Throwable> onFailure;

    /** What to do after each step that is queued, in order. */
    private final Queue<Runnable> afterSteps = new ArrayDeque<>();

    /** The ranks for which the destination is got ready along with the next step. Most jobs of a campaign print nothing, and so need no worker. */
    private final List<Roster.Group> unopened = new ArrayList<>();

    private long stepsDone;
    private boolean tickPending;
    private boolean finishing;

    /** Nothing more is written, and nothing more is waited for. */
    private volatile boolean abandoned;

    public OutputPump(
            Destination destination,
            Scheduler loop,
            Executor pool,
            Consumer<byte[]> usedArrays,
            Consumer<Throwable> onFailure) {
        this.destination = destination;
        this.loop = loop;
        this.usedArrays = usedArrays;
        this.onFailure = onFailure;
        isRaw = destination instanceof RawDestination;
        writer = new SerialExecutor(pool);
    }

    /** Gets the destination ready for more ranks. */
    public void open(Roster.Group ranks, Runnable then) {
        if (destination.opensVisibly()) {
            submit(() -> destination.open(ranks), then);
        } else {
            unopened.add(ranks);
            loop.execute(then);
        }
    }

    /** Prints a report that the user has asked for. Its text is made off the loop. */
    public void report(Output.Channel channel, Supplier<String> text) {
        submit(() -> destination.report(channel, text.get()), () -> {});
    }

    public void write(int rank, Output.Channel channel, byte[] bytes, Runnable then) {
        submit(() -> destination.write(rank, channel, bytes), () -> {
            // A destination that was given up may still be reading it.
            if (!isRaw && !abandoned) {
                usedArrays.accept(bytes);
            }
            then.run();
        });
    }

    /** Writes what is held back, and after that a last report. */
    public void finish(Optional<Supplier<String>> report, Runnable then) {
        finishing = true;
        if ((isRaw || stepsDone == 0) && report.isEmpty() && afterSteps.isEmpty()) {
            loop.execute(then);
            return;
        }
        submit(
                () -> {
                    destination.finish();
                    String text = report.isPresent() ? report.get().get() : "";
                    if (!text.isEmpty()) {
                        destination.report(Output.Channel.STDOUT, text);
                    }
                    destination.close();
                },
                then);
    }

    /** From now on, gives the destination up if it stops taking output. */
    public void abandonIfStalled() {
        long before = stepsDone;
        boolean busy = !afterSteps.isEmpty();
        if (!abandoned && (busy || !finishing)) {
            loop.after(STALL_PATIENCE, busy ? () -> abandonUnlessPast(before) : this::abandonIfStalled);
        }
    }

    private void abandonUnlessPast(long steps) {
        if (stepsDone == steps) {
            abandon();
        } else {
            abandonIfStalled();
        }
    }

    /** Drops what is not yet written, and all that follows. */
    public void abandon() {
        if (abandoned) {
            return;
        }
        abandoned = true;
        writer.execute(() -> attempt(destination::close));
        while (!afterSteps.isEmpty()) {
            afterSteps.remove().run();
        }
    }

    private void submit(Step step, Runnable then) {
        if (abandoned) {
            loop.execute(then);
            return;
        }
        afterSteps.add(then);
        List<Roster.Group> first = List.copyOf(unopened);
        unopened.clear();
        writer.execute(() -> {
            if (!abandoned) {
                Throwable failure = attempt(() -> {
                    for (Roster.Group ranks : first) {
                        destination.open(ranks);
                    }
                    step.run();
                });
                boolean holding = failure == null && destination.isHolding();
                loop.execute(() -> onStepDone(failure, holding));
            }
        });
    }

    private static @Nullable Throwable attempt(Step step) {
        try {
            step.run();
            return null;
        } catch (Throwable e) {
            return e;
        }
    }

    private void onStepDone(@Nullable Throwable failure, boolean holding) {
        if (abandoned) {
            return;
        }
        if (failure != null) {
            onFailure.accept(failure);
            abandon();
            return;
        }
        stepsDone++;
        afterSteps.remove().run();
        if (holding && !tickPending) {
            tickPending = true;
            loop.after(TICK, () -> {
                if (!finishing) {
                    submit(destination::tick, () -> tickPending = false);
                }
            });
        }
    }
}
