package io.orrery.node.process;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.EnvironmentEncoder;
import io.orrery.linux.process.Limits;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.process.ThreadMemory;
import io.orrery.linux.process.Watchdog;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.MemoryPolicy;
import io.orrery.support.Problems;
import io.orrery.support.Reasons;
import io.orrery.topo.CpuSet;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Starts processes, each under the watchdog's guard from its first instant. A start blocks until the program is loaded,
 * which on a dead mount is for ever, so the pool replaces a thread that is stuck.
 */
public final class Spawner {
    /** @param descriptors what becomes the process's descriptor 0, 1, 2 and so on */
    record Request(
            Executable program,
            Map<String, String> environment,
            List<Integer> descriptors,
            CpuSet cpus,
            MemoryPolicy memory,
            int umask) {}

    /** Gets the child, or why there is none; or neither, if the start was aborted in time. */
    interface Listener {
        void onSpawned(@Nullable Child child, @Nullable RuntimeException failure);
    }

    private final Watchdog watchdog;
    private final BitSet ownCpus;
    private final Executor threads;
    private final SharedUmask sharedUmask = new SharedUmask();

    @SuppressWarnings("ThreadLocalUsage") // The threads are this object's own.
    private final ThreadLocal<SpawningThread> current = ThreadLocal.withInitial(SpawningThread::new);

    /**
     * @param threads used for nothing else, since they take on the ranks' bindings
     * @param ownCpus what an unbound rank gets
     */
    public Spawner(Executor threads, Watchdog watchdog, BitSet ownCpus) {
        this.threads = threads;
        this.ownCpus = ownCpus;
        this.watchdog = watchdog;
    }

    /** The listener runs on one of the threads. */
    Attempt submit(Request request, Listener listener) {
        var attempt = new Attempt();
        threads.execute(() -> attempt.run(request, listener));
        return attempt;
    }

    /** One start, which any thread can abort. */
    final class Attempt {
        private boolean aborted;
        private @Nullable SpawningThread thread;

        private void run(Request request, Listener listener) {
            Child child = null;
            RuntimeException failure = null;
            try {
                SpawningThread self = current.get();
                child = moveTo(self) ? self.start(request) : null;
            } catch (RuntimeException e) {
                failure = e;
            } catch (Error e) {
                failure = new ProblemException(Problems.internal(e));
            }
            moveTo(null);
            listener.onSpawned(child, failure);
        }

        /** Returns whether the start is still wanted. */
        private synchronized boolean moveTo(@Nullable SpawningThread next) {
            thread = next;
            return !aborted;
        }

        /** A child that is stuck before its exec would otherwise run the program when the mount comes back. */
        synchronized void abort() {
            aborted = true;
            if (thread != null) {
                thread.killUnbornChild();
            }
        }
    }

    /** What belongs to one of the threads. */
    private final class SpawningThread {
        private final boolean hasOwnUmask = Limits.detachUmask();
        private final int id = ThisProcess.threadId();
        private final EnvironmentEncoder encoder = new EnvironmentEncoder();

        /** Null at first, when the thread has the binding of whichever thread made it. */
        private @Nullable CpuSet boundTo;

        Child start(Request request) {
            bind(request.cpus());
            if (request.memory().mode() == MemoryPolicy.Mode.INHERITED) {
                return startWithUmask(request);
            }
            try (var policy = new ThreadMemory(request.memory())) {
                return startWithUmask(request);
            } catch (SystemError e) {
                throw new LaunchFailure(
                        ExitStatus.FAILED,
                        Headline.MEMORY_POLICY_REFUSED.with(request.memory()),
                        Reasons.of(e),
                        "leave --mem-bind out; a container needs CAP_SYS_NICE for it");
            }
        }

        private Child startWithUmask(Request request) {
            if (!hasOwnUmask) {
                return sharedUmask.with(request.umask(), () -> startGuarded(request));
            }
            int before = Limits.swapUmask(request.umask());
            try {
                return startGuarded(request);
            } finally {
                Limits.swapUmask(before);
            }
        }

        /**
         * A child inherits the thread's affinity, so its binding holds from its first instruction. The thread does
         * little else, so it stays bound until the next rank.
         */
        private void bind(CpuSet cpus) {
            try {
                if (!cpus.equals(boundTo)) {
                    ThisProcess.bindThread(cpus.isEmpty() ? ownCpus : cpus.toBitSet());
                    boundTo = cpus;
                }
            } catch (SystemError e) {
                throw new LaunchFailure(
                        ExitStatus.FAILED, Headline.CPUS_REFUSED.with(cpus), Reasons.of(e), "pass --bind-to none");
            }
        }

        private Child startGuarded(Request request) {
            try {
                int mark = watchdog.starting(
                        RankEnvironment.JOB_NAME + "=" + request.environment().get(RankEnvironment.JOB_NAME));
                try {
                    Child child = request.program().start(request.environment(), encoder, request.descriptors());
                    watchdog.guard(child);
                    return child;
                } finally {
                    watchdog.doneStarting(mark);
                }
            } catch (SystemError e) {
                throw new LaunchFailure(
                        ExitStatus.FAILED,
                        Headline.CANNOT_GUARD.text(),
                        Reasons.of(e),
                        "raise the limit on the size of files (ulimit -f)");
            }
        }

        /** The thread's other children are ranks, which the watchdog knows. */
        void killUnbornChild() {
            ThisProcess.newestChildOf(id).stream()
                    .filter(child -> !watchdog.isGuarding(child))
                    .forEach(child -> ProcessGroups.signal(child, Signals.KILL));
        }
    }
}
