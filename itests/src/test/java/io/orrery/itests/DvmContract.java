package io.orrery.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.orrery.api.ArrayStatus;
import io.orrery.api.Dvm;
import io.orrery.api.DvmEvent;
import io.orrery.api.EndReason;
import io.orrery.api.Hosts;
import io.orrery.api.Inspection;
import io.orrery.api.Job;
import io.orrery.api.JobComponent;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.NodeDetails;
import io.orrery.api.NodeStatus;
import io.orrery.api.Output;
import io.orrery.api.PlacementSpec;
import io.orrery.api.Plan;
import io.orrery.api.Program;
import io.orrery.api.Signal;
import io.orrery.api.Subscription;
import io.orrery.api.TaskArray;
import io.orrery.api.TimedEvent;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.itests.stamp.StampWireup;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import io.orrery.mca.Origin;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What {@link Dvm} and {@link Job} promise, whether the machine is the program's own or a resident one. The tests share one of four slots. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class DvmContract {
    private static final String WAIT_FOR_GO = ": >runs.$ORRERY_RANK; until [ -e go ]; do sleep 0.01; done";

    @TempDir
    Path directory;

    EmbeddedOrrery orrery;
    private Dvm dvm;

    /** Starts a machine with four slots on this host. */
    abstract Dvm start(String name, Map<String, String> parameters) throws Exception;

    private static String newName() {
        return "contract-" + UUID.randomUUID();
    }

    @BeforeAll
    void startMachine() throws Exception {
        orrery = Standalone.start();
        dvm = start(newName(), Map.of("orte_job_history_size", "3"));
    }

    @AfterEach
    void endWhatIsLeft() {
        for (JobStatus status : dvm.jobs()) {
            dvm.attach(status.id()).ifPresent(job -> {
                job.cancel(Signal.KILL);
                job.result().join();
            });
        }
    }

    @AfterAll
    void stopMachine() {
        try {
            dvm.stop();
        } finally {
            orrery.close();
        }
    }

    private JobSpec.Builder shell(int ranks, String script) {
        return JobSpec.builder()
                .program(Program.of("sh", "-c", script).withRanks(ranks))
                .directory(directory);
    }

    private Job submit(JobSpec.Builder job) {
        return dvm.submit(job.build());
    }

    private JobResult run(JobSpec.Builder job) {
        return submit(job).result().join();
    }

    private void awaitFile(String name) throws Exception {
        ShellTest.await(name + " appears", () -> Files.exists(directory.resolve(name)));
    }

    private void go() throws IOException {
        Files.createFile(directory.resolve("go"));
    }

    private static void assertRefused(ThrowingCallable call, Problem.Code... codes) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        e -> assertThat(e.problem().code()).as(e.getMessage()).isIn((Object[]) codes));
    }

    /** Takes events up to a job's last. */
    private static List<JobEvent> untilEnded(BlockingQueue<JobEvent> queue) throws InterruptedException {
        var events = new ArrayList<JobEvent>();
        do {
            events.add(queue.take());
        } while (!(events.get(events.size() - 1) instanceof JobEvent.Ended));
        return events;
    }

    private static <T> List<T> ofKind(Class<T> kind, List<JobEvent> events) {
        return events.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    @Test
    void itDescribesItself() {
        assertThat(dvm.name()).startsWith("contract-");
        assertThat(dvm.nodes())
                .singleElement()
                .extracting(NodeStatus::slots, NodeStatus::usedSlots, NodeStatus::unavailable)
                .containsExactly(4, 0, Optional.empty());
        assertThat(dvm.components())
                .extracting(component -> component.framework() + ":" + component.name())
                .contains("wireup:pmi");
        assertThat(dvm.attach(Integer.MAX_VALUE)).isEmpty();
        assertThat(dvm.reasonOf(Integer.MAX_VALUE)).isEmpty();
    }

    @Test
    void aJobSaysHowFarItHasComeAndHowItEnded() throws Exception {
        JobSpec spec = shell(2, WAIT_FOR_GO + "; exit $((ORRERY_RANK * 4))")
                .parameter("orte_abort_on_non_zero_status", "0")
                .name("it's \udcff")
                .label("stage", "one")
                .build();
        Job job = dvm.submit(spec);
        awaitFile("runs.0");
        awaitFile("runs.1");

        assertThat(job.status())
                .extracting(JobStatus::id, JobStatus::state, JobStatus::size)
                .containsExactly(job.id(), JobStatus.State.RUNNING, 2);
        assertThat(dvm.jobs()).contains(job.status());
        assertThat(dvm.nodes().get(0).usedSlots()).isEqualTo(2);
        assertThat(job.reason()).isEmpty();
        assertThat(job.tasks()).isEmpty();
        assertThat(job.spec()).contains(spec);
        ShellTest.await(
                "both ranks are known to run",
                () -> job.inspect().join().ranks().stream()
                                .filter(rank -> rank.pid() > 0)
                                .count()
                        == 2);
        List<Integer> pids = job.inspect().join().ranks().stream()
                .map(Inspection.RankState::pid)
                .toList();
        assertThat(job.stacks().join().groups().stream()
                        .flatMap(group -> group.ranks().stream().boxed()))
                .containsExactlyInAnyOrder(0, 1);
        go();
        JobResult result = job.result().join();

        assertThat(result.status()).isEqualTo(4);
        assertThat(result.ranks())
                .extracting(JobResult.RankEnding::pid, JobResult.RankEnding::exitCode)
                .containsExactly(tuple(pids.get(0), 0), tuple(pids.get(1), 4));
        assertThat(job.status().result()).contains(result);
        assertThat(job.reason()).contains(EndReason.EXIT).isEqualTo(dvm.reasonOf(job.id()));
        assertThat(job.components()).extracting(JobComponent::framework).contains("wireup");
        assertThat(job.inspect().join().ranks()).isEmpty();
        assertThat(job.stacks().join().groups()).isEmpty();
        Job again = dvm.attach(job.id()).orElseThrow();
        assertThat(again.result()).isCompletedWithValue(result);
        assertThat(again.status()).isEqualTo(job.status());
        assertThat(again.spec()).contains(spec);
    }

    @Test
    void aHandleOutlivesTheHistory() {
        Job first = submit(shell(1, "true"));
        first.result().join();
        for (int i = 0; i < 3; i++) {
            run(shell(1, "true"));
        }

        assertThat(dvm.attach(first.id())).isEmpty();
        assertThat(dvm.reasonOf(first.id())).contains(EndReason.SUCCEEDED);
        assertThat(first.status().state()).isEqualTo(JobStatus.State.SUCCEEDED);
        assertThat(first.spec().orElseThrow()).hasToString("sh -c true");
        first.cancel();
        assertThatThrownBy(() -> first.signal(65)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aRefusalIsThrownAfterItsWarnings() {
        var events = new CopyOnWriteArrayList<JobEvent>();

        assertRefused(
                () -> submit(
                        shell(5, "true").parameter("orte_job_history_size", "9").listener(events::add)),
                Problem.Code.DOES_NOT_FIT);
        assertThat(ofKind(JobEvent.Warning.class, events))
                .singleElement()
                .asString()
                .contains("orte_job_history_size");
        assertRefused(() -> submit(shell(1, "true").after(Integer.MAX_VALUE)), Problem.Code.NO_SUCH_JOB);
        assertThat(run(JobSpec.builder().program(Program.of("./missing").withRanks(1)))
                        .failure()
                        .map(Problem::code))
                .contains(Problem.Code.PROGRAM_NOT_FOUND);
    }

    @Test
    void aListenerGetsTheSettingsThePlanAndTheRanksThoughItThrows() throws Exception {
        var queue = new LinkedBlockingQueue<JobEvent>();
        JobSpec.Builder spec = shell(1, "[ -e again ] || { : >again; kill -9 $$; }")
                .program(Program.of("true").withRanks(1))
                .environment(Map.of("PATH", "/usr/bin:/bin", "ORRERY_MCA_orte_max_restarts", "1"))
                .parameter("orte_enable_recovery", "true")
                .parameter("hwloc_base_binding_policy", "hwthread:overload-allowed");
        Job job = submit(spec.listener(event -> {
            queue.add(event);
            if (event instanceof JobEvent.Placed) {
                throw new IllegalStateException("a listener's bug");
            }
        }));
        List<JobEvent> events = untilEnded(queue);

        JobEvent.Accepted accepted = ofKind(JobEvent.Accepted.class, events).get(0);
        Settings settings = accepted.settings();
        Variable<Integer> restarts = Variable.of("orte_max_restarts", ValueType.INT, 0, "");
        assertThat(accepted.job()).isEqualTo(job.id());
        assertThat(settings.get(restarts)).isOne();
        assertThat(settings.origin(restarts))
                .isEqualTo(new Origin(Origin.Source.ENVIRONMENT, "ORRERY_MCA_orte_max_restarts"));
        assertThat(settings.isSet(Variable.flag("mca_base_component_disable_dlopen", "")))
                .isFalse();
        assertThat(settings.get(Variable.flag("mca_base_component_disable_dlopen", "")))
                .isFalse();
        assertThat(settings.with(restarts.inScope(Variable.Scope.LOCAL).with(Variable.Flag.SETTABLE), 7)
                        .get(restarts))
                .isEqualTo(7);
        assertThat(settings.directory()).isEqualTo(directory);
        assertThat(settings.environment()).containsEntry("PATH", "/usr/bin:/bin");
        Plan plan = ofKind(JobEvent.Placed.class, events).get(0).plan();
        assertThat(List.of(
                        plan.size(),
                        plan.nodeOf(1),
                        plan.programOf(1),
                        plan.cpusOf(1).size(),
                        plan.nodes().get(0).slots()))
                .containsExactly(2, 0, 1, 1, 4);
        assertThat(plan.nodes().get(0).topology().allowed().containsAll(plan.cpusOf(1)))
                .isTrue();
        assertThat(plan.policy()).contains("hwthread");
        assertThat(ofKind(JobEvent.RankStarted.class, events))
                .extracting(JobEvent.RankStarted::rank)
                .containsExactlyInAnyOrder(0, 0, 1);
        assertThat(ofKind(JobEvent.RankRestarting.class, events))
                .extracting(event -> event.ending().signal(), JobEvent.RankRestarting::restarts)
                .containsExactly(tuple(9, 1));
        assertThat(ofKind(JobEvent.RankEnded.class, events))
                .extracting(JobEvent.RankEnded::ending)
                .containsAll(job.result().join().ranks());
        assertThat(events).last().isEqualTo(new JobEvent.Ended(job.result().join()));
    }

    @Test
    void listenersComeAndGo() throws Exception {
        Job job = submit(shell(1, "true").array(TaskArray.range(7, 7)).held(true));
        var plain = new LinkedBlockingQueue<JobEvent>();
        var timed = new CopyOnWriteArrayList<TimedEvent>();
        var removed = new CopyOnWriteArrayList<TimedEvent>();
        job.listen(plain::add);
        job.subscribe(timed::add);
        job.subscribe(removed::add).close();
        Instant before = Instant.now();
        job.release();
        var ended = new JobEvent.Ended(job.result().join());

        assertThat(untilEnded(plain))
                .hasAtLeastOneElementOfType(JobEvent.RankStarted.class)
                .endsWith(ended);
        ShellTest.await(
                "the last event",
                () -> timed.stream().anyMatch(event -> event.event().equals(ended)));
        assertThat(timed)
                .allMatch(event -> event.job() == job.id() && !event.time().isBefore(before));
        assertThat(timed)
                .filteredOn(event -> event.event() instanceof JobEvent.RankEnded)
                .extracting(TimedEvent::task)
                .containsExactly(OptionalInt.of(7));
        assertThat(removed).isEmpty();
        job.listen(plain::add);
        assertThat(untilEnded(plain)).as("what a late one gets").containsExactly(ended);
    }

    @Test
    void eachKindOfOutputGetsItsBytes() {
        String script = "echo out$ORRERY_RANK; printf 'err\\377\\n' >&2";
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        var both = new ByteArrayOutputStream();
        var raw = new ConcurrentHashMap<String, String>();
        var closed = new ConcurrentHashMap<String, String>();

        run(shell(2, script).parameter("orte_tag_output", "1").output(new Output.Merged(out, err, false)));
        run(shell(1, "[ -t 1 ] && echo terminal; echo err >&2").output(new Output.Merged(both, both, true)));
        run(shell(2, script)
                .output(new Output.Raw((rank, channel, bytes) ->
                        raw.merge(rank + " " + channel, RawText.decode(bytes), String::concat))));
        run(shell(2, script).output(new Output.PerRank((rank, channel) -> new ByteArrayOutputStream() {
            @Override
            public void close() {
                closed.put(rank + " " + channel, RawText.decode(toByteArray()));
            }
        })));

        assertThat(out.toString(UTF_8))
                .contains(",0]<stdout>:out0\n", ",1]<stdout>:out1\n")
                .doesNotContain("err");
        assertThat(RawText.decode(err.toByteArray())).contains(",1]<stderr>:err\udcff\n");
        assertThat(both.toString(UTF_8).lines()).containsExactlyInAnyOrder("terminal", "err");
        assertThat(raw)
                .isEqualTo(Map.of(
                        "0 STDOUT",
                        "out0\n",
                        "1 STDOUT",
                        "out1\n",
                        "0 STDERR",
                        "err\udcff\n",
                        "1 STDERR",
                        "err\udcff\n"))
                .isEqualTo(closed);
    }

    @Test
    void muchInputComesBackUnchanged() {
        byte[] bytes = new byte[5_000_000];
        new Random(1).nextBytes(bytes);
        var back = new ByteArrayOutputStream();

        run(shell(2, "cat")
                .input(new ByteArrayInputStream(bytes), 1)
                .output(new Output.Raw((rank, channel, piece) -> back.writeBytes(piece))));

        assertThat(Arrays.mismatch(back.toByteArray(), bytes)).isEqualTo(-1);
    }

    @Test
    void anInputThatNeverAnswersIsClosedWithItsJob() throws Exception {
        var reading = new CountDownLatch(1);
        var closed = new CompletableFuture<Void>();
        Job job = submit(shell(1, WAIT_FOR_GO)
                .input(
                        new InputStream() {
                            @Override
                            public int read(byte[] bytes, int offset, int length) {
                                return read();
                            }

                            @Override
                            public int read() {
                                reading.countDown();
                                closed.join();
                                return -1;
                            }

                            @Override
                            public void close() {
                                closed.complete(null);
                            }
                        },
                        0));
        reading.await();
        go();

        assertThat(job.result().join().succeeded()).isTrue();
        closed.join();
    }

    @Test
    void aSinkThatBlocksHoldsUpItsOwnJobOnlyAndNothingPilesUp() throws Exception {
        long total = 50_000_000;
        var supplied = new AtomicLong();
        var taken = new AtomicLong();
        var mostAhead = new AtomicLong();
        var blocked = new CountDownLatch(1);
        var unblock = new CompletableFuture<Void>();
        InputStream zeros = new InputStream() {
            @Override
            public int read() {
                throw new UnsupportedOperationException();
            }

            @Override
            public int read(byte[] bytes, int offset, int length) {
                int count = (int) Math.min(length, total - supplied.get());
                mostAhead.accumulateAndGet(supplied.addAndGet(count) - taken.get(), Math::max);
                return count == 0 ? -1 : count;
            }
        };
        Job slow = submit(shell(1, "cat")
                .input(zeros, 0)
                .listener(event -> unblock.join())
                .output(new Output.Raw((rank, channel, bytes) -> {
                    blocked.countDown();
                    unblock.join();
                    taken.addAndGet(bytes.length);
                })));
        blocked.await();
        var out = new ByteArrayOutputStream();

        run(shell(1, "echo free").output(new Output.Merged(out, out, false)));
        assertThat(out).hasToString("free\n");
        assertThat(slow.status().state()).isEqualTo(JobStatus.State.RUNNING);
        unblock.complete(null);
        assertThat(slow.result().join().succeeded()).isTrue();
        assertThat(taken).hasValue(total);
        assertThat(mostAhead).hasValueLessThan(8_000_000);
    }

    @Test
    void aSinkThatThrowsEndsItsJob() {
        assertThat(run(shell(1, "yes").output(new Output.Raw((rank, channel, bytes) -> {
                            throw new ClosedChannelException();
                        })))
                        .status())
                .isEqualTo(141);
        assertThat(run(shell(1, "yes").output(new Output.Raw((rank, channel, bytes) -> {
                            throw new IOException("the tape is full");
                        })))
                        .failure()
                        .orElseThrow()
                        .summary())
                .contains("the tape is full");
    }

    @Test
    void signalsReachTheRanksOrAreRefused() throws Exception {
        Job held = submit(shell(1, "true").held(true));
        Job job = submit(shell(
                2,
                "trap ': >usr1.$ORRERY_RANK' USR1; trap ': >usr2.$ORRERY_RANK' USR2; trap ': >hup.$ORRERY_RANK' HUP; "
                        + WAIT_FOR_GO));
        awaitFile("runs.0");
        awaitFile("runs.1");

        job.signal(1, Signal.USR1);
        awaitFile("usr1.1");
        job.signal(Signal.HUP);
        awaitFile("hup.0");
        awaitFile("hup.1");
        assertThat(directory.resolve("usr1.0")).doesNotExist();
        job.warn(Signal.USR2.number());
        awaitFile("usr2.0");
        assertRefused(() -> job.signal(2, Signal.USR1), Problem.Code.NO_SUCH_RANK);
        assertRefused(() -> held.signal(Signal.USR1), Problem.Code.NO_SUCH_RANK);
        assertThatThrownBy(() -> job.signal(0))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("0 is not a signal");
        assertThatThrownBy(() -> job.signal(-2, 10))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("-2 is not a rank");
        held.cancel();
        assertThat(held.result().join().status()).isEqualTo(143);
        job.cancel(Signal.INT);
        job.cancel(Signal.INT);
        assertThat(job.result().join().status()).isEqualTo(130);
        assertThat(job.reason()).contains(EndReason.CANCELLED);
    }

    @Test
    void jobsAreHeldOrderedAndRetried() throws Exception {
        Job first = submit(shell(1, "echo first $ORRERY_ATTEMPT >>log; [ $ORRERY_ATTEMPT = 1 ]")
                .retries(2)
                .held(true));
        Job second = submit(shell(1, "echo second >>log; exit 3").after(first.id()));
        Job skipped = submit(shell(1, "echo skipped >>log").after(second.id()));
        Job last = submit(shell(1, "echo last >>log").afterAny(skipped.id()));
        second.hold();

        assertThat(first.inspect().join().explanation()).contains("held");
        first.release();
        assertThat(first.isHeld()).isFalse();
        assertThat(first.result().join().succeeded()).isTrue();
        assertThat(first.attempt()).isOne();
        assertThat(second.isHeld()).isTrue();
        assertThat(second.status().state()).isEqualTo(JobStatus.State.QUEUED);
        second.release();
        last.result().join();
        assertThat(skipped.reason()).contains(EndReason.DEPENDENCY);
        assertThat(Files.readAllLines(directory.resolve("log")))
                .containsExactly("first 0", "first 1", "second", "last");
    }

    @Test
    void aKeyGivesTheFirstJob() throws Exception {
        JobSpec spec = shell(1, WAIT_FOR_GO + "; echo ran >>log")
                .key(directory.toString())
                .build();
        Job first = dvm.submit(spec);
        var events = new LinkedBlockingQueue<JobEvent>();
        Job repeat =
                submit(shell(1, "echo other >>log").key(directory.toString()).listener(events::add));
        go();

        assertThat(repeat.id()).isEqualTo(first.id());
        assertThat(repeat.spec()).contains(spec);
        assertThat(untilEnded(events))
                .last()
                .isEqualTo(new JobEvent.Ended(first.result().join()));
        assertThat(Files.readAllLines(directory.resolve("log"))).containsExactly("ran");
    }

    @Test
    void anArrayKeepsItsFilesAndItsFailures() throws Exception {
        Job array = submit(shell(
                        1,
                        "echo \"$ORRERY_ITEM\"; [ $ORRERY_TASK != 2 ] || exit 5; [ $ORRERY_TASK != 3 ] || { "
                                + WAIT_FOR_GO + "; }")
                .array(TaskArray.ofItems(List.of("$(one)", "two", "three")).withLimit(1))
                .outputFile("task-%a.out"));
        awaitFile("runs.0");

        assertThat(array.tasks().orElseThrow()).hasToString("3 tasks: 1 succeeded, 1 failed, 1 running, 0 not started");
        go();
        assertThat(array.result().join().succeeded()).isFalse();
        assertThat(array.tasks().orElseThrow().failures())
                .extracting(
                        ArrayStatus.Failure::index,
                        ArrayStatus.Failure::reason,
                        ArrayStatus.Failure::status,
                        failure -> failure.problem().map(Problem::code))
                .containsExactly(tuple(2, EndReason.EXIT, 5, Optional.of(Problem.Code.RANK_FAILED)));
        assertThat(array.outputFile()).isEmpty();
        assertThat(array.outputFile(1).orElseThrow()).hasContent("$(one)");
    }

    @Test
    void theTasksOfAnArrayEachHaveTheirStreams() {
        var closed = new CopyOnWriteArrayList<String>();

        run(shell(1, "echo $ORRERY_TASK")
                .array(TaskArray.range(1, 4))
                .output(new Output.PerRank((rank, channel) -> new ByteArrayOutputStream() {
                    @Override
                    public void close() {
                        closed.add(toString(UTF_8).strip());
                    }
                })));

        assertThat(closed).filteredOn(text -> !text.isEmpty()).containsExactlyInAnyOrder("1", "2", "3", "4");
    }

    @Test
    void eventsAreReplayedAndASlowFollowerMissesNone() throws Exception {
        var last = new AtomicLong();
        dvm.events(0, event -> last.set(event.sequence()));
        var unblock = new CompletableFuture<Void>();
        var followed = new CopyOnWriteArrayList<DvmEvent>();
        var removed = new CopyOnWriteArrayList<DvmEvent>();
        dvm.subscribe(last.get(), removed::add).close();
        try (Subscription slow = dvm.subscribe(last.get(), event -> {
            unblock.join();
            followed.add(event);
        })) {
            Job job = submit(shell(1, "true")
                    .after(submit(shell(1, "true").name("first").held(true)).id())
                    .held(true));
            for (int i = 0; i < 150; i++) {
                job.release();
                job.hold();
            }
            job.cancel();
            job.result().join();
            var replayed = new ArrayList<DvmEvent>();
            Thread caller = Thread.currentThread();
            dvm.events(last.get(), event -> {
                assertThat(Thread.currentThread()).isSameAs(caller);
                replayed.add(event);
            });
            unblock.complete(null);

            assertThat(replayed).hasSizeGreaterThan(300);
            assertThat(replayed.get(0))
                    .extracting(DvmEvent::kind, DvmEvent::name)
                    .containsExactly(DvmEvent.Kind.SUBMITTED, "first");
            ShellTest.await("the follower has caught up", () -> followed.size() >= replayed.size());
            assertThat(followed).isEqualTo(replayed);
            assertThat(removed).isEmpty();
        }
        var own = new IllegalStateException("enough");
        assertThatThrownBy(() -> dvm.events(0, event -> {
                    throw own;
                }))
                .isSameAs(own);
    }

    @Test
    void aComponentIsInstalledAndRemoved() throws Exception {
        var out = new ByteArrayOutputStream();
        JobSpec.Builder job = shell(1, "echo ${STAMP-none}").output(new Output.Merged(out, out, false));

        dvm.install(Path.of("")
                .toAbsolutePath()
                .relativize(VendorJars.build(directory.resolve("stamp.jar"), StampWireup.class, "1")));
        run(job);
        dvm.remove("wireup:stamp");
        run(job);

        assertThat(out).hasToString("1.0.0\nnone\n");
        assertThatThrownBy(() -> dvm.remove("wireup:stamp"))
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining("stamp");
        assertThatThrownBy(() -> dvm.install(directory.resolve("none.jar")))
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining("none.jar");
    }

    @Test
    void aNodeIsDrainedAndTakenBack() throws Exception {
        Job job =
                submit(shell(1, WAIT_FOR_GO).placement(PlacementSpec.byDefault().withMemoryPerRank(1 << 20)));
        awaitFile("runs.0");
        NodeDetails busy = dvm.nodeDetails().get(0);
        String host = busy.status().name();
        assertThat(busy)
                .extracting(NodeDetails::state, NodeDetails::usedMemory, NodeDetails::usedGpus)
                .containsExactly(NodeDetails.State.UP, 1L << 20, 0);
        assertThat(busy.memory().orElseThrow()).isGreaterThan(1 << 20);
        try {
            CompletableFuture<Void> drained = dvm.drain(host);

            assertThat(dvm.nodeDetails().get(0).state()).isEqualTo(NodeDetails.State.DRAINING);
            assertThat(drained).isNotDone();
            go();
            drained.join();
            assertThat(job.result().join().succeeded()).isTrue();
            assertThat(dvm.nodes().get(0).unavailable()).isPresent();
            assertThatThrownBy(dvm.drain("elsewhere")::join)
                    .cause()
                    .isInstanceOf(ProblemException.class)
                    .hasMessageContaining("elsewhere");
        } finally {
            dvm.add(Hosts.of(host)).join();
        }
        assertThat(run(shell(4, "true")).succeeded()).isTrue();
    }

    @Test
    void manyThreadsSubmitAtOnce() {
        List<CompletableFuture<JobResult>> results = IntStream.range(0, 40)
                .mapToObj(code -> CompletableFuture.supplyAsync(
                                () -> submit(shell(1, "exit " + code)), task -> new Thread(task).start())
                        .thenCompose(Job::result))
                .toList();

        assertThat(results)
                .map(result -> result.join().status())
                .isEqualTo(IntStream.range(0, 40).boxed().toList());
    }

    @Test
    void stoppingEndsTheJobsAndAJournalBringsThemBack() throws Exception {
        String name = newName();
        Map<String, String> journal =
                Map.of("orte_journal", directory.resolve("journal").toString());
        JobSpec spec = shell(1, WAIT_FOR_GO).key("kept").build();
        Dvm first = start(name, journal);
        Job job;
        try {
            job = first.submit(spec);
            awaitFile("runs.0");
        } finally {
            first.stop();
        }
        first.stop();

        assertThat(job.result().join().status()).isEqualTo(143);
        assertRefused(() -> first.submit(shell(1, "true").build()), Problem.Code.DVM_CLOSED, Problem.Code.DISCONNECTED);
        go();
        Dvm second = start(name, journal);
        try {
            Job again = second.submit(spec);
            assertThat(again.id()).isEqualTo(job.id());
            assertThat(again.result().join().succeeded()).isTrue();
        } finally {
            second.stop();
        }
    }
}
