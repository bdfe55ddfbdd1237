package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.EndReason;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.Output;
import io.orrery.api.Program;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What becomes of a program and of a DVM when the other leaves, dies or is full; and a program's DVM that takes commands. */
class ConnectionsIT extends ShellTest {
    private static EmbeddedOrrery orrery;

    @BeforeAll
    static void startOrrery() {
        orrery = Standalone.start();
    }

    @AfterAll
    static void stopOrrery() {
        orrery.close();
    }

    private String name() {
        return directory.getFileName().toString();
    }

    private JobSpec.Builder shell(String script) {
        return JobSpec.builder()
                .program(Program.of("sh", "-c", script).withRanks(1))
                .directory(directory);
    }

    private static Problem problemOf(ThrowingCallable call) {
        return catchThrowableOfType(ProblemException.class, call).problem();
    }

    private static List<String> threadsOfConnections() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.matches("orrery-(connect.*|clients|request)"))
                .toList();
    }

    @Test
    void detachedJobsOutliveAManagerThatIsKilledAndAreFoundByKey() throws Exception {
        startDvm("--host localhost:4");
        Running manager = start("exec" + JavaRanks.java(Manager.class) + "'" + SLEEP + "'");
        List<Long> attached = rankPids(1);
        await("all is submitted", () -> Files.exists(directory.resolve("submitted")));

        manager.signal("STOP");
        assertThat(sh("orrery submit -n 1 echo unharmed").ok()).isEqualTo("unharmed\n");
        manager.signal("KILL");
        awaitGone(attached);

        Job left;
        try (Dvm dvm = orrery.connect(name())) {
            assertThat(dvm.attach(3).orElseThrow().result().join().status())
                    .as("the held job, which needed its streams")
                    .isEqualTo(137);
            left = dvm.submit(Manager.lasting(directory).build());
            assertThat(left.status())
                    .extracting(JobStatus::id, JobStatus::state)
                    .containsExactly(1, JobStatus.State.RUNNING);
        }
        assertThat(left.result().join().failure().map(Problem::code)).contains(Problem.Code.DISCONNECTED);

        try (Dvm dvm = orrery.connect(name())) {
            Job found = dvm.submit(Manager.lasting(directory).build());
            write("go", "");
            assertThat(found.result().join().succeeded()).isTrue();
            assertThat(found.outputFile().orElseThrow()).hasContent("started\nfinished\n");
        }
    }

    @Test
    void whenTheDvmDiesNothingHangs() throws Exception {
        startDvm("--host localhost:4");
        long pid = sh("orrery dvm status --json").json().get("pid").asLong();
        Dvm dvm = orrery.connect(name());
        Job done = dvm.submit(shell("true").build());
        done.result().join();
        var lastEvents = new LinkedBlockingQueue<JobEvent>();
        Consumer<JobEvent> listener = event ->
                Optional.of(event).filter(JobEvent.Ended.class::isInstance).ifPresent(lastEvents::add);
        var closed = new CountDownLatch(1);
        var opened = new CountDownLatch(1);
        Job job = dvm.submit(shell("echo text; " + SLEEP)
                .listener(listener)
                .output(new Output.PerRank((rank, channel) -> {
                    opened.countDown();
                    return new ByteArrayOutputStream() {
                        @Override
                        public void close() {
                            closed.countDown();
                        }
                    };
                }))
                .build());
        job.listen(listener);
        opened.await();
        List<Long> ranks = rankPids(1);

        ProcessHandle.of(pid).orElseThrow().destroyForcibly();

        JobResult result = job.result().join();
        assertThat(result.failure().orElseThrow().render())
                .contains("the connection to the DVM '" + name() + "' has ended", "connect again");
        job.listen(listener);
        assertThat(List.of(lastEvents.take(), lastEvents.take(), lastEvents.take()))
                .containsOnly(new JobEvent.Ended(result));
        closed.await();
        assertThat(Stream.<ThrowingCallable>of(
                        dvm::jobs,
                        dvm::nodes,
                        dvm::stop,
                        job::status,
                        job::cancel,
                        job::inspect,
                        () -> dvm.submit(shell("true").build())))
                .map(call -> problemOf(call).code())
                .containsOnly(Problem.Code.DISCONNECTED);
        assertThat(done.reason()).contains(EndReason.SUCCEEDED);
        await("the connection's threads end", () -> threadsOfConnections().isEmpty());
        dvm.close();
        awaitGone(ranks);
        awaitGone(List.of(pid));
        assertThat(problemOf(() -> orrery.connect(name())).code()).isEqualTo(Problem.Code.NO_SUCH_DVM);
        assertThat(problemOf(() -> orrery.connect("two words")).summary()).contains("'two words' is not a name");
    }

    @Test
    void aProgramWaitsItsTurnAtADvmThatIsFull() throws Exception {
        environment.put("ORRERY_DVM", name());
        sh("ulimit -n 256; orrery dvm start --host localhost:1").ok();
        var seated = new LinkedBlockingQueue<Dvm>();
        var refusal = new CompletableFuture<Problem>();
        var greedy = new Thread(() -> refusal.complete(
                problemOf(() -> Stream.generate(() -> orrery.connect(name())).forEach(seated::add))));
        // The first answer is waited for with a limit, and a turn in the queue without.
        Callable<Boolean> isQueued = () -> Stream.of(greedy.getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("waitingGet"))
                && Stream.of(greedy.getStackTrace())
                        .anyMatch(frame -> frame.toString().contains("Dialer.await"));
        greedy.start();
        try {
            await("a connection waits", () -> isQueued.call() && sh("orrery ps").status() == 0 && isQueued.call());
            int before = seated.size();
            assertThat(before).isBetween(2, 32);

            seated.take().close();
            await("it gets the seat", () -> seated.size() >= before);
        } finally {
            greedy.interrupt();
            refusal.join();
            seated.forEach(Dvm::close);
        }
        assertThat(refusal.join().summary()).contains("interrupted");
        sh("orrery submit -n 1 true").ok();
    }

    @Test
    void aProgramsOwnDvmTakesCommandsUntilItIsClosed() throws Exception {
        environment.put("ORRERY_DVM", name());
        DvmSpec spec = DvmSpec.on(Hosts.of("localhost:2"))
                .withEnvironment(Map.of("ORRERY_DVM", name()))
                .withCommands(true);
        assertThat(problemOf(() -> orrery.start(spec.withParameter("orte_job_history_size", "many")))
                        .code())
                .isEqualTo(Problem.Code.INVALID_SETTING);
        Dvm dvm = orrery.start(spec);
        Job own = dvm.submit(shell(SLEEP).build());
        rankPids(1);

        assertThat(dvm.name()).isEqualTo(name());
        assertThat(jobStates()).containsExactly("running");
        assertThat(sh("echo text | orrery submit -n 1 cat").ok()).isEqualTo("text\n");
        assertThat(sh("orrery wait $(orrery submit --detach -n 1 sh -c 'exit 7')")
                        .status())
                .isEqualTo(7);
        assertThat(problemOf(() -> orrery.start(spec)).code()).isEqualTo(Problem.Code.NAME_TAKEN);
        Job seen = orrery.connect(name()).attach(own.id()).orElseThrow();
        sh("orrery dvm stop").ok();
        assertThat(seen.result().join())
                .isEqualTo(own.result().join())
                .extracting(JobResult::status)
                .isEqualTo(143);
        assertThat(orrery.find(name())).isEmpty();

        Running client;
        try (Dvm second = orrery.start(spec)) {
            client = start("orrery submit -n 1 sleep 100");
            await("its job is there", () -> !second.jobs().isEmpty());
        }
        assertThat(client.finish().status()).isEqualTo(143);
        sh("orrery ps").failedWith(1, "no DVM named");
        await("the server's threads end", () -> threadsOfConnections().isEmpty());
    }
}
