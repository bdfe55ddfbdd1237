package io.orrery.link;

import io.orrery.base.Problem;
import io.orrery.protocol.ExitStatus;
import io.orrery.protocol.Report;
import io.orrery.support.Problems;
import java.util.BitSet;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Keeps what goes wrong with one job's messages to that job. The head is told, also by a daemon that only relays them.
 * Confined to the event loop, but for {@link #log}.
 */
final class JobFailures {
    private final Executor loop;
    private final Consumer<Report> head;
    private final BitSet failed = new BitSet();

    JobFailures(Executor loop, Consumer<Report> head) {
        this.loop = loop;
        this.head = head;
    }

    /** Does work for a job, which fails if that throws. With 0 for no job, the caller gets what is thrown. */
    void run(int job, Runnable work) {
        try {
            work.run();
        } catch (Throwable thrown) {
            if (job == 0) {
                throw thrown;
            }
            fail(job, Problems.of(thrown));
        }
    }

    void fail(int job, Problem problem) {
        if (!failed.get(job)) {
            failed.set(job);
            loop.execute(() -> head.accept(new Report.Failed(job, ExitStatus.FAILED, problem)));
        }
    }

    /** Returns whether a message of the job has been lost here. Its later data would have a gap, and is dropped too. */
    boolean hasFailed(int job) {
        return failed.get(job);
    }

    /** Writes to the head's log. */
    void log(int job, String text) {
        loop.execute(() -> head.accept(new Report.Logged(job, text)));
    }
}
