package io.orrery.cli.jobline;

import io.orrery.base.Problem;
import io.orrery.command.Invocation;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.Workers;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Keeps {@code --timeout} and the ending signals working until a job has been accepted. Until then the command's thread
 * reads files that the user named, and may be stuck for good in a FIFO or on a dead mount. Safe from any thread.
 */
public final class AcceptanceWatch implements AutoCloseable {
    /** Lets a command that is only slow end through its job, which says more and cleans up sooner. */
    private static final long GRACE_MILLIS = 2000;

    /** Standard error may be stalled too. */
    private static final long MESSAGE_MILLIS = 1000;

    private final Invocation invocation;
    private final CompletableFuture<Void> accepted = new CompletableFuture<>();

    /** Starts the line's time limit, if it has one. */
    public AcceptanceWatch(JobLine line) {
        invocation = line.invocation;
        if (!line.timeout.isZero()) {
            unlessClosedWithin(line.timeout.toMillis() + GRACE_MILLIS, this::timeOut);
        }
    }

    /** Ends the command as this signal would, unless the watch is closed soon. */
    public void interrupt(int signal) {
        unlessClosedWithin(GRACE_MILLIS, () -> invocation.invoker().exit(ExitStatus.ofSignal(signal)));
    }

    private void timeOut() {
        var problem = new Problem(
                "the job passed its time limit before it could start",
                "a file that it names, or its directory, does not answer",
                "look for a FIFO that nobody has opened, or a file system that hangs");
        var printed = new CompletableFuture<Void>();
        var unused = printed.completeOnTimeout(null, MESSAGE_MILLIS, TimeUnit.MILLISECONDS)
                .thenRunAsync(() -> invocation.invoker().exit(ExitStatus.TIMED_OUT), AcceptanceWatch::onOwnThread);
        invocation.printError(problem.render());
        printed.complete(null);
    }

    private void unlessClosedWithin(long millis, Runnable action) {
        var unused = accepted.copy().orTimeout(millis, TimeUnit.MILLISECONDS).whenComplete((nothing, late) -> {
            if (late != null) {
                // All the JVM's futures share one timer thread, which must not block.
                onOwnThread(action);
            }
        });
    }

    private static void onOwnThread(Runnable action) {
        Workers.daemon("orrery-give-up", action).start();
    }

    @Override
    public void close() {
        accepted.complete(null);
    }
}
