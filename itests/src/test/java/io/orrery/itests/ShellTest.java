package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.base.RawText;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs the distribution from bash, as a user would. Each test has an empty home, and must leave no session file. */
abstract class ShellTest {
    static final Path DISTRIBUTION =
            Path.of(System.getProperty("distribution")).toAbsolutePath().normalize();
    static final Path RESOURCES = Path.of("src/test/resources").toAbsolutePath();

    /** A rank that records its pid and waits; see {@link #rankPids}. */
    static final String SLEEP = "echo $$ >new.$ORRERY_RANK; mv new.$ORRERY_RANK pid.$ORRERY_RANK; exec sleep 100";

    /** Only a hang takes this long: the slowest script needs a tenth of it on an idle machine. */
    static final Duration PATIENCE = Duration.ofMinutes(5);

    private static final long MAX_PAUSE_MILLIS = 500;

    @TempDir
    Path directory;

    final Map<String, String> environment = new HashMap<>();
    private final List<ProcessHandle> started = new ArrayList<>();

    record Result(int status, String out, String err) {
        /** Returns the output of a command that must have succeeded. */
        String ok() {
            assertThat(status)
                    .as("status, after: %s", err + out.substring(Math.max(0, out.length() - 2000)))
                    .isZero();
            return out;
        }

        List<String> sortedLines() {
            return ok().lines().sorted().toList();
        }

        JsonNode json() throws IOException {
            return new ObjectMapper().readTree(ok());
        }

        void failedWith(int wanted, String... words) {
            for (String word : words) {
                assertThat(err).contains(word);
            }
            assertThat(err).containsOnlyOnce("orrery: error:").doesNotContain("\tat ");
            assertThat(status).as("status, after: %s", err).isEqualTo(wanted);
        }
    }

    record Running(Process process, Path out, Path err) {
        Result finish() throws Exception {
            return finish(PATIENCE);
        }

        Result finish(Duration patience) throws Exception {
            assertThat(process.waitFor(patience.toSeconds(), TimeUnit.SECONDS))
                    .as("it ends; so far: %s", read(err))
                    .isTrue();
            return new Result(process.exitValue(), read(out), read(err));
        }

        void signal(String name) throws Exception {
            assertThat(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid())
                            .start()
                            .waitFor())
                    .isZero();
        }
    }

    /** Starts a script. One that begins with exec leaves the process to the launcher, for signals. */
    Running start(String script) throws IOException {
        Files.createDirectories(directory.resolve("tmp"));
        Path file = Files.writeString(directory.resolve(".script" + started.size()), script);
        Path out = directory.resolve(".out" + started.size());
        Path err = directory.resolve(".err" + started.size());
        // Maven may run with SIGINT ignored, which its children would inherit.
        var builder = new ProcessBuilder(Stream.concat(
                                wrapper().stream(),
                                Stream.of("env", "--default-signal", "bash", "-o", "pipefail", file.toString()))
                        .toList())
                .directory(directory.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().clear();
        builder.environment()
                .putAll(Map.of(
                        "PATH",
                        DISTRIBUTION + "/bin:/usr/sbin:/usr/bin:/sbin:/bin",
                        "HOME",
                        directory.toString(),
                        "TMPDIR",
                        directory + "/tmp",
                        "DISTRIBUTION",
                        DISTRIBUTION.toString(),
                        "RESOURCES",
                        RESOURCES.toString()));
        builder.environment().put("ORRERY_KEEP_WARM", System.getProperty("keep.warm", ""));
        builder.environment().putAll(environment);
        Process process = builder.start();
        started.add(process.toHandle());
        return new Running(process, out, err);
    }

    /** For a test of what differs when the run-time is kept warm, which {@code -Dkeep.warm=SECONDS} asks of all others. */
    void runCold() {
        environment.put("ORRERY_KEEP_WARM", "0");
    }

    /** Runs a script where no other test's {@code orrery ps} finds its launchers, and makes them load what answers it. */
    Result shUnseen(String script) throws Exception {
        Needs.root();
        write(".unseen", "ip link set lo up && " + script);
        return sh("unshare --net bash .unseen");
    }

    /** Returns a command that runs each script somewhere else. */
    List<String> wrapper() {
        return List.of();
    }

    Result sh(String script) throws Exception {
        return start(script).finish();
    }

    /** Starts a resident DVM with a name of this test's own, which is stopped after it. */
    void startDvm(String options) throws Exception {
        environment.put("ORRERY_DVM", directory.getFileName().toString());
        // This is what a plain "dvm start" runs, and waits for in a JVM of its own.
        Running dvm = start("exec setsid orrery dvm start --foreground --log /dev/null " + options);
        await(
                "the DVM is ready",
                () -> !dvm.process().isAlive() || read(dvm.err()).contains("' is ready\n"));
        assertThat(dvm.process().isAlive())
                .as("the DVM runs, after: %s", read(dvm.err()))
                .isTrue();
    }

    void stopAnyDvm() throws Exception {
        if (environment.containsKey("ORRERY_DVM")) {
            // The C client stops it. If none runs, that would start a JVM only to say so.
            sh("ORRERY_JAVA_HOME=/nowhere orrery dvm stop");
        }
    }

    /** Returns the state of each of the DVM's jobs that has not ended. */
    List<String> jobStates() throws Exception {
        return sh("orrery ps --json").json().get("jobs").findValuesAsText("state");
    }

    /** Runs {@code orrery run --oversubscribe} with these words. */
    Result run(String words) throws Exception {
        return sh("orrery run --oversubscribe " + words);
    }

    void write(String name, String text) throws IOException {
        Files.createDirectories(directory.resolve(name).getParent());
        Files.writeString(directory.resolve(name), text);
    }

    static String read(Path file) throws IOException {
        return RawText.decode(Files.readAllBytes(file));
    }

    List<Long> rankPids(int count) throws Exception {
        var pids = new ArrayList<Long>();
        for (int rank = 0; rank < count; rank++) {
            Path file = directory.resolve("pid." + rank);
            await(file + " appears", () -> Files.exists(file));
            pids.add(Long.valueOf(read(file).strip()));
            ProcessHandle.of(pids.get(rank)).ifPresent(started::add);
        }
        return pids;
    }

    static void awaitGone(List<Long> pids) throws Exception {
        await(pids + " end", () -> pids.stream().noneMatch(ShellTest::isAlive));
    }

    static boolean isAlive(long pid) {
        try {
            return !read(Path.of("/proc/" + pid + "/stat")).contains(") Z ");
        } catch (IOException gone) {
            return false;
        }
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos() / 2;
        for (long asked = System.nanoTime(); !condition.call(); asked = System.nanoTime()) {
            long now = System.nanoTime();
            assertThat(deadline - now).as("time left until " + what).isPositive();
            // A condition that runs a command would otherwise take a whole CPU from what it waits for.
            Thread.sleep(Math.min(MAX_PAUSE_MILLIS, 10 + 3 * TimeUnit.NANOSECONDS.toMillis(now - asked)));
        }
    }

    @AfterEach
    void nothingIsLeft() throws Exception {
        stopAnyDvm();
        for (ProcessHandle process : started) {
            process.descendants()
                    .filter(child -> !child.info().commandLine().orElse("").contains("orrery-watchdog"))
                    .forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
        try {
            await("the session directories are gone", () -> sessionFiles().isEmpty());
        } catch (AssertionError e) {
            throw new AssertionError("these are left: " + sessionFiles(), e);
        }
    }

    private List<String> sessionFiles() {
        String[] names = directory.resolve("tmp").toFile().list((parent, name) -> name.startsWith("orrery-"));
        return names == null ? List.of() : List.of(names);
    }
}
