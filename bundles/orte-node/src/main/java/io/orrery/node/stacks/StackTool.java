package io.orrery.node.stacks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.base.RawText;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.linux.process.Spawn;
import io.orrery.support.Programs;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** eu-stack or gdb, which attaches to a process, prints its main thread's stack, and lets it go. */
record StackTool(Path program, Map<String, String> environment) {
    private static final int MAX_FRAMES = 256;
    private static final int MAX_OUTPUT_BYTES = 4 << 20;

    /** Seeks it on the job's PATH, and then in the usual places. */
    static Optional<StackTool> find(String name, Map<String, String> ofJob) {
        // No more of the job's, since that may preload a profiler, or name servers to fetch symbols from.
        var environment = new HashMap<>(ofJob);
        environment.keySet().retainAll(Set.of("PATH", "LD_LIBRARY_PATH"));
        Path root = Path.of("/");
        return Programs.find(name, ofJob, root)
                .or(() -> Programs.find(name, Map.of(), root))
                .map(found -> new StackTool(found, environment));
    }

    private List<String> commandFor(int pid) {
        String path = RawText.of(program);
        return String.valueOf(program.getFileName()).contains("gdb")
                ? List.of(
                        path,
                        "-nx",
                        "-batch",
                        "-iex",
                        "set auto-load off",
                        "-iex",
                        "set print frame-arguments none",
                        "-p",
                        "" + pid,
                        "-ex",
                        "thread 1",
                        "-ex",
                        "echo " + FrameNames.GDB_START + "\\n",
                        "-ex",
                        "backtrace " + MAX_FRAMES)
                : List.of(path, "-1", "--inlines", "--module", "-n", "" + MAX_FRAMES, "-p", "" + pid);
    }

    /** Returns what it has printed, or why it cannot start. It is killed at the limit. */
    String run(RankTarget target, Duration limit) {
        try {
            int[] pipe = Descriptors.pipe();
            try (var output = DescriptorInput.owning(pipe[0])) {
                boolean wasStopped = target.isStopped();
                Child tool = start(target, pipe[1]);
                var reading = new CompletableFuture<Void>();
                var unused = reading.completeOnTimeout(null, limit.toNanos(), TimeUnit.NANOSECONDS)
                        .thenRun(output::close);
                try {
                    return new String(output.readNBytes(MAX_OUTPUT_BYTES), UTF_8);
                } finally {
                    reading.complete(null);
                    // Attaching sends SIGSTOP, which takes effect if the tool dies before it has taken that back.
                    if (tool.killAndReap().signal() != 0 && !wasStopped) {
                        ProcessGroups.signalOne(target.pid(), Signals.CONT);
                    }
                }
            }
        } catch (IOException e) {
            return "cannot run " + program + ": " + Reasons.of(e);
        }
    }

    private Child start(RankTarget target, int output) throws SystemError {
        try {
            return new Spawn(
                            RawText.of(program),
                            commandFor(target.pid()),
                            environment,
                            "/",
                            List.of(Descriptors.NONE, output, output))
                    .start();
        } finally {
            Descriptors.close(output);
        }
    }
}
