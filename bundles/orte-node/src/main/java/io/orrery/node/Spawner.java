package io.orrery.node;

import io.orrery.linux.SystemError;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.EnvironmentEncoder;
import io.orrery.linux.process.Limits;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.process.Watchdog;
import io.orrery.protocol.ExitStatus;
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

/**
 * The threads that start processes, each under the watchdog's guard from its first instant. One alone would stand still
 * while its child waits for a CPU.
 */
final class Spawner {
    private final Watchdog watchdog;
    private final BitSet ownCpus;
    private final ExecutorService threads = Workers.fixed("orrery-spawner", Watchdog.STARTERS);
    private final AtomicInteger lanes = new AtomicInteger();

    @SuppressWarnings("ThreadLocalUsage") // The threads are this object's own.
    private final ThreadLocal<Lane> ownLane = ThreadLocal.withInitial(Lane::new);

    /** @param ownCpus what an unbound rank gets */
    Spawner(Watchdog watchdog, BitSet ownCpus) {
        this.ownCpus = ownCpus;
        this.watchdog = watchdog;
    }

    /** Runs a task that may call {@link #start}. */
    void submit(Runnable task) {
        threads.execute(task);
    }

    Child start(Executable program, Map<String, String> environment, List<Integer> descriptors, CpuSet cpus, int umask)
            throws LaunchFailure {
        Lane lane = ownLane.get();
        lane.bind(cpus);
        synchronized (lane.hasOwnUmask ? lane : this) {
            int before = Limits.swapUmask(umask);
            try {
                return lane.start(program, environment, descriptors);
            } finally {
                Limits.swapUmask(before);
            }
        }
    }

    void close(Duration patience) {
        Workers.finish(threads, patience);
    }

    /** What belongs to one of the threads. */
    private final class Lane {
        final boolean hasOwnUmask = Limits.detachUmask();
        private final int number = lanes.getAndIncrement() % Watchdog.STARTERS;
        private final EnvironmentEncoder encoder = new EnvironmentEncoder();

        /** Null at first, when the thread has whatever binding the daemon was given. */
        private @Nullable CpuSet boundTo;

        /**
         * A child inherits the thread's affinity, so its binding holds from its first instruction. The thread does little
         * else, so it stays bound until the next rank.
         */
        void bind(CpuSet cpus) throws LaunchFailure {
            try {
                if (!cpus.equals(boundTo)) {
                    ThisProcess.bindThread(cpus.isEmpty() ? ownCpus : cpus.toBitSet());
                    boundTo = cpus;
                }
            } catch (SystemError e) {
                throw new LaunchFailure(
                        ExitStatus.FAILED,
                        "cannot bind a rank to the CPUs " + cpus,
                        Reasons.of(e),
                        "pass --bind-to none");
            }
        }

        Child start(Executable program, Map<String, String> environment, List<Integer> descriptors)
                throws LaunchFailure {
            try {
                watchdog.starting(number, RankEnvironment.JOB_NAME + "=" + environment.get(RankEnvironment.JOB_NAME));
                Child child = program.start(environment, encoder, descriptors);
                watchdog.guard(child);
                return child;
            } catch (SystemError e) {
                throw new LaunchFailure(
                        ExitStatus.FAILED,
                        "cannot guard a rank against the launcher's death",
                        Reasons.of(e),
                        "raise the limit on the size of files (ulimit -f)");
            } finally {
                watchdog.doneStarting(number);
            }
        }
    }
}
