package io.orrery.itests.simulation;

import io.orrery.api.Output;
import io.orrery.base.ProblemException;
import io.orrery.linux.Signals;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.node.Platform;
import io.orrery.node.process.JobProcesses;
import io.orrery.node.process.RankProcess;
import io.orrery.node.session.JobSession;
import io.orrery.protocol.Launch;
import io.orrery.protocol.RankStacks;
import io.orrery.protocol.Report;
import io.orrery.support.JobGuard;
import io.orrery.support.Scheduler;
import io.orrery.wireup.RankSetup;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;

/** A node's operating system. A faulty job's ranks fail to start, crash, ignore SIGTERM, leave children and outlast SIGKILL. */
record SimulatedPlatform(Reality reality, Consumer<Report> head) implements Platform {
    @Override
    public JobProcesses processesOf(int job, Launch launch, JobGuard guard) {
        boolean faulty = launch.settings().get(Reality.FAULTY);
        return new JobProcesses() {
            private Runnable descriptors = () -> {};

            @Override
            public void findPrograms(Optional<Path> copies) {
                if (faulty && reality.oneIn(30)) {
                    throw new ProblemException("simulated", "", "");
                }
            }

            @Override
            public void reserveDescriptors(int ranksAtOnce, int wireupPerRank) {
                descriptors = reality.hold("descriptors");
            }

            @Override
            public RankProcess newRun(int rank, int restarts) {
                return new Rank(
                        job,
                        rank,
                        faulty,
                        guard,
                        launch.settings().get(Reality.MORTAL)
                                ? Optional.of(reality.fenced(launch.name(), launch.node()))
                                : Optional.empty());
            }

            @Override
            public void onInput(byte[] bytes) {}

            @Override
            public void onOutputTaken(int cost) {}

            @Override
            public void discardOutput() {}

            @Override
            public Map<Integer, ProcessGroups.Activity> survey(Set<Integer> groups) {
                return Map.of();
            }

            @Override
            public void startTool(List<String> command) {
                throw new UnsupportedOperationException("no debugger is simulated");
            }

            @Override
            public RankStacks stacksOf(Map<Integer, Integer> pids) {
                var stacks = new RankStacks();
                pids.keySet().forEach(rank -> stacks.add(RankStacks.Stack.of(List.of("main")), rank));
                return stacks;
            }

            @Override
            public void release() {
                descriptors.run();
            }
        };
    }

    @Override
    public JobSession sessionOf(int job, JobGuard guard) {
        Runnable remove = reality.hold("session directory");
        return new JobSession() {
            @Override
            public Path directory() {
                return Path.of("/session");
            }

            @Override
            public Optional<Path> sharedMemoryPath() {
                return Optional.empty();
            }

            @Override
            public Path sharedMemoryDirectory() {
                return directory();
            }

            @Override
            public Optional<Path> writeTopology() {
                return Optional.empty();
            }

            @Override
            public String listen(Function<RankSetup.Socket, Consumer<byte[]>> acceptor) {
                return "socket";
            }

            @Override
            public void closeSockets() {}

            @Override
            public void removeDirectories() {
                remove.run();
            }
        };
    }

    @Override
    public void close() {}

    private final class Rank implements RankProcess {
        private final int job;
        private final int rank;
        private final boolean faulty;
        private final JobGuard guard;

        /** What a rank of a mortal job waits for. */
        private final Optional<CompletableFuture<Void>> fenced;

        private final Runnable streams = reality.hold("a rank's streams");
        private Consumer<Child.Exit> onExit;
        private Runnable process;
        private Runnable whenGroupEmpty;
        private Scheduler.Timer ownEnd;
        private boolean closed;

        Rank(int job, int rank, boolean faulty, JobGuard guard, Optional<CompletableFuture<Void>> fenced) {
            this.fenced = fenced;
            this.job = job;
            this.rank = rank;
            this.faulty = faulty;
            this.guard = guard;
        }

        private boolean fault(int oneIn) {
            return faulty && reality.oneIn(oneIn);
        }

        @Override
        public Map<String, String> open() {
            if (fault(60)) {
                throw new UncheckedIOException(new IOException("simulated"));
            }
            return new HashMap<>();
        }

        @Override
        public RankSetup.Socket connect(String variable, Consumer<byte[]> receiver) {
            return bytes -> {};
        }

        @Override
        public void start(IntConsumer started, Consumer<Child.Exit> exited) {
            reality.after(
                    fault(60) ? Reality.STUCK : reality.upTo(3),
                    () -> guard.run(() -> {
                        if (closed) {
                            return;
                        }
                        if (fault(40)) {
                            guard.defer(() -> started.accept(0));
                            throw new ProblemException("simulated", "", "");
                        }
                        onExit = exited;
                        process = reality.hold("process");
                        started.accept(1000 + rank);
                        head.accept(
                                new Report.Wrote(job, rank, Output.Channel.STDOUT, ByteBuffer.wrap(new byte[] {'\n'})));
                        if (fenced.isPresent()) {
                            ownEnd = reality.oneIn(3)
                                    ? reality.after(reality.upTo(300), () -> exit(new Child.Exit(0, Signals.KILL)))
                                    : () -> {};
                            var unused = fenced.get().thenRun(() -> exit(new Child.Exit(0, 0)));
                            return;
                        }
                        var exit = fault(10)
                                ? new Child.Exit(3, 0)
                                : fault(10) ? new Child.Exit(0, Signals.KILL) : new Child.Exit(0, 0);
                        ownEnd = reality.after(fault(10) ? Reality.STUCK : reality.upTo(300), () -> exit(exit));
                    }));
        }

        private void exit(Child.Exit exit) {
            if (process != null) {
                process.run();
                process = null;
                ownEnd.cancel();
                guard.execute(() -> onExit.accept(exit));
            }
        }

        @Override
        public void abortStart() {}

        @Override
        public void signal(int signal) {
            if (signal == Signals.KILL ? !fault(20) : signal == Signals.TERM && !fault(3)) {
                reality.after(reality.upTo(3), () -> exit(new Child.Exit(0, signal)));
                if (whenGroupEmpty != null) {
                    guard.execute(whenGroupEmpty);
                }
            }
        }

        @Override
        public boolean isGroupEmpty(Runnable whenEmpty) {
            whenGroupEmpty = fault(8) ? whenEmpty : null;
            return whenGroupEmpty == null;
        }

        @Override
        public void close(Runnable whenOutputEnded) {
            closed = true;
            streams.run();
            guard.after(reality.upTo(2), whenOutputEnded);
        }
    }
}
