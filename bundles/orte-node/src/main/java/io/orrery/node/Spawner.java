package io.orrery.node;

import io.orrery.daemon.ExitStatus;
import io.orrery.linux.Child;
import io.orrery.linux.Limits;
import io.orrery.linux.SystemError;
import io.orrery.linux.ThisProcess;
import io.orrery.linux.Watchdog;
import io.orrery.support.Reasons;
import io.orrery.support.Workers;
import io.orrery.topo.CpuSet;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The thread that starts processes, each under the watchdog's guard from its first instant. */
final class Spawner {
    private final Watchdog watchdog;
    private final ExecutorService thread = Workers.single("orrery-spawner");
    private final AtomicInteger queued = new AtomicInteger();
    private final BitSet ownCpus;
    /** Null at first, when the thread has whatever binding the daemon was given. */
    private @Nullable CpuSet boundTo;

    private boolean hasOwnUmask;
    private String mark = "";

    /** @param ownCpus what an unbound rank gets */
    Spawner(Watchdog watchdog, BitSet ownCpus) {
        this.ownCpus = ownCpus;
        this.watchdog = watchdog;
    }

    /** Runs a task that may call {@link #start}. */
    void submit(Runnable task) {
        queued.incrementAndGet();
        thread.execute(() -> {
            try {
                task.run();
            } finally {
                if (queued.decrementAndGet() == 0) {
                    announce("");
                }
            }
        });
    }

    /** A child inherits the thread's affinity, so its binding holds from its first instruction. */
    Child start(Executable program, Map<String, String> environment, List<Integer> descriptors, CpuSet cpus, int umask)
            throws LaunchFailure {
        announce(RankEnvironment.JOB_NAME + "=" + environment.get(RankEnvironment.JOB_NAME));
        bind(cpus);
        if (umask >= 0 && !hasOwnUmask) {
            hasOwnUmask = true;
            Limits.detachUmask();
        }
        int before = Limits.swapUmask(umask);
        try {
            Child child = program.start(environment, descriptors);
            watchdog.guard(child.pid());
            return child;
        } finally {
            Limits.swapUmask(before);
        }
    }

    /** The thread starts no other thread and does little else, so it stays bound until the next rank. */
    private void bind(CpuSet cpus) throws LaunchFailure {
        try {
            if (!cpus.equals(boundTo)) {
                ThisProcess.bindThread(cpus.isEmpty() ? ownCpus : cpus.toBitSet());
                boundTo = cpus;
            }
        } catch (SystemError e) {
            throw new LaunchFailure(
                    ExitStatus.FAILED, "cannot bind a rank to the CPUs " + cpus, Reasons.of(e), "pass --bind-to none");
        }
    }

    private void announce(String next) {
        if (!next.equals(mark)) {
            mark = next;
            watchdog.starting(next);
        }
    }

    void close(Duration patience) {
        Workers.finish(thread, patience);
    }
}
