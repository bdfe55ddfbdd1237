package io.orrery.itests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.EndReason;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.api.Program;
import io.orrery.api.TaskArray;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.head.campaign.CampaignSetup;
import io.orrery.head.campaign.JobHandle;
import io.orrery.head.dvm.Dispatcher;
import io.orrery.head.nodes.Site;
import io.orrery.head.run.HeadPlatform;
import io.orrery.head.settings.HostLists;
import io.orrery.linux.Signals;
import io.orrery.placement.hosts.HostPool;
import io.orrery.testing.TestSettings;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Runs whole virtual machines, with the real head and the real nodes, on simulated time, processes and links. A failure names its seed. */
class DvmSimulationTest {
    private static final int RUNS = Integer.getInteger("simulation.runs", 2000);
    /** Above the sum of the patiences on the way from a cancellation to the end, and far below {@link Reality#STUCK}. */
    private static final Duration ENDING_LIMIT = Duration.ofSeconds(60);

    private static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger("io.orrery");

    @BeforeAll
    static void silenceTheComponentsTraces() {
        LOG.setLevel(java.util.logging.Level.OFF);
    }

    @AfterAll
    static void logAgain() {
        LOG.setLevel(null);
    }

    @Test
    void eachJobEndsOnceHarmsNoOtherAndGivesBackAllThatItHeld() {
        var statuses = new TreeSet<Integer>();
        var changes = new TreeSet<String>();
        for (int seed = 0; seed < RUNS; seed++) {
            try {
                var run = new Run(seed);
                statuses.addAll(run.check());
                changes.addAll(run.churn.seen);
                changes.addAll(run.survived);
            } catch (RuntimeException | Error e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
        assertThat(statuses).as("the endings that were tried").contains(0, 1, 3, 7, 110, 137, 141, 143);
        assertThat(changes)
                .as("what happened to nodes")
                .contains("added", "not added", "drained", "not drained", "relays", "DRAINED", "LEFT", "LOST")
                .contains("survived a rank", "survived a node", "replaced a rank");
    }

    private static final class Run {
        private final Reality reality;
        private final SimulatedCluster cluster;
        private final Dispatcher dispatcher;
        private final NodeChurn churn;
        private final List<Submitted> jobs = new ArrayList<>();
        private final Set<String> survived = new TreeSet<>();
        private final int nodes;

        private record Submitted(
                JobHandle job, boolean faulty, boolean mortal, int ranks, List<JobEvent> events, AtomicInteger lines) {}

        Run(int seed) {
            reality = new Reality(seed);
            nodes = reality.oneIn(20) ? 10 : 1 + reality.dice.nextInt(4);
            int stuckOneIn = reality.oneIn(3) ? 40 : 0;
            var settings = TestSettings.inEnvironment(Map.of());
            String hosts = IntStream.range(0, nodes)
                    .mapToObj(node -> "n" + node + ":3")
                    .collect(Collectors.joining(","));
            HostPool pool = HostPool.of(
                    List.of(),
                    List.of(new HostLists(settings).wish(Hosts.of(hosts))),
                    Optional.empty(),
                    "n0",
                    "n0"::equals);
            var site = new Site(pool, SimulatedCluster.FOUR_CORES, List.of(), settings);
            cluster = new SimulatedCluster(reality, settings, stuckOneIn);
            var platform = new HeadPlatform(
                    reality.loop(),
                    reality.workers(stuckOneIn),
                    cluster.newBudget(),
                    array -> {},
                    (fd, task) -> () -> {});
            var setup = CampaignSetup.plain(settings, cluster.selector, Optional.empty());
            dispatcher = new Dispatcher(platform, site, site.assumedCluster().available(), cluster, setup);
            dispatcher.services().daemons().start();
            for (int count = 2 + reality.dice.nextInt(10); count > 0; count--) {
                reality.after(reality.upTo(1000), this::submit);
            }
            for (int count = reality.oneIn(3) ? 2 : 0; count > 0; count--) {
                reality.after(reality.upTo(1500), cluster::loseOne);
            }
            churn = new NodeChurn(
                    reality,
                    site,
                    dispatcher.services().daemons(),
                    dispatcher.services().slots()::nodes);
            if (reality.oneIn(2)) {
                churn.begin();
            }
        }

        private boolean hasShrunk() {
            return !cluster.lost.isEmpty() || churn.hasDrained();
        }

        private void submit() {
            boolean faulty = reality.dice.nextBoolean();
            int ranks = 1 + reality.dice.nextInt(3 * nodes);
            var events = new ArrayList<JobEvent>();
            var lines = new AtomicInteger();
            JobSpec.Builder builder = JobSpec.builder()
                    .environment(Map.of())
                    .program(Program.of("app").withRanks(ranks))
                    .parameter("rmaps_base_mapping_policy", reality.oneIn(2) ? "node" : "slot")
                    .timeout(ChronoUnit.FOREVER.getDuration())
                    .output(new Output.Raw((rank, channel, bytes) -> {
                        if (faulty && reality.oneIn(60)) {
                            throw new ClosedChannelException();
                        }
                        lines.incrementAndGet();
                    }));
            if (faulty) {
                addFaults(builder, ranks);
            }
            boolean mortal = !faulty && reality.oneIn(4);
            if (mortal) {
                builder.parameter(Reality.MORTAL.name(), "1").parameter("orte_fault_tolerance", "ulfm");
            } else {
                addCampaignOptions(builder);
            }
            JobHandle job;
            try {
                job = (JobHandle) dispatcher
                        .campaign()
                        .submit(builder.listener(events::add).build());
            } catch (ProblemException refused) {
                assertThat(hasShrunk())
                        .as("no node is lost or drained, and yet: %s", refused)
                        .isTrue();
                return;
            }
            jobs.add(new Submitted(job, faulty, mortal, ranks, events, lines));
            if (job.isHeld() || reality.oneIn(10)) {
                Duration holdAfter = reality.upTo(300);
                reality.after(holdAfter, () -> hold(job, true));
                reality.after(holdAfter.plus(reality.upTo(600)).plusSeconds(1), () -> hold(job, false));
            }
            for (int count = faulty ? reality.dice.nextInt(4) : 0; count > 0; count--) {
                reality.after(reality.upTo(600), () -> meddle(job));
            }
        }

        private void hold(JobHandle job, boolean held) {
            var unused = job.tryHold(held).thenRun(reality.hold("a request to hold or release"));
        }

        private void addCampaignOptions(JobSpec.Builder job) {
            job.priority(reality.dice.nextInt(3)).held(reality.oneIn(10)).retries(reality.oneIn(5) ? 2 : 0);
            if (reality.oneIn(6)) {
                job.array(TaskArray.range(1, 1 + reality.dice.nextInt(4)).withLimit(1 + reality.dice.nextInt(3)));
            }
            if (!jobs.isEmpty() && reality.oneIn(4)) {
                int earlier = jobs.get(reality.dice.nextInt(jobs.size())).job().id();
                var unused = reality.oneIn(2) ? job.after(earlier) : job.afterAny(earlier);
            }
        }

        private void addFaults(JobSpec.Builder job, int ranks) {
            job.parameter(Reality.FAULTY.name(), "1");
            if (reality.oneIn(3)) {
                job.timeout(reality.upTo(400).plusMillis(1));
            }
            if (reality.oneIn(4)) {
                job.parameter("orte_max_restarts", "2").parameter("orte_abort_on_non_zero_status", "0");
            }
            if (reality.oneIn(8)) {
                job.parameter("orte_startup_timeout", "1");
            }
            if (reality.oneIn(8)) {
                job.parameter("orte_staged_execution", "1")
                        .program(Program.of("more").withRanks(2 * ranks));
            }
            if (reality.oneIn(4)) {
                job.parameter("orte_fault_tolerance", reality.oneIn(2) ? "ulfm" : "hydra");
            }
            if (reality.oneIn(30)) {
                job.parameter("orte_do_not_launch", "1");
            }
        }

        private void meddle(JobHandle job) {
            if (reality.oneIn(3)) {
                job.cancel();
                reality.after(
                        ENDING_LIMIT,
                        () -> assertThat(job.status().ended())
                                .as("the end of a cancelled job")
                                .isPresent());
                return;
            }
            CompletableFuture<?> answer = reality.oneIn(2)
                    ? (job.id() % 2 == 0 ? job.inspect() : job.stacks())
                    : job.trySignal(reality.dice.nextInt(5) - 1, reality.oneIn(2) ? Signals.KILL : Signals.CONT);
            var unused = answer.thenRun(reality.hold("a question to a job"));
        }

        /** Returns the jobs' statuses. */
        List<Integer> check() {
            reality.runUntilQuiet();
            jobs.forEach(this::checkEnding);
            churn.check(cluster);
            assertThat(reality.now()).as("when the last timer ran").isLessThan(Duration.ofDays(10));
            assertThat(reality.held).isEmpty();
            assertThat(cluster.selector.leased()).isEmpty();
            assertThat(cluster.budgets).allMatch(budget -> budget.heldBytes() == 0, "holds nothing");
            assertThat(dispatcher.services().slots().nodes())
                    .allMatch(node -> node.usedSlots() == 0, "has no slot in use");
            assertThat(dispatcher.services().ports().held()).isZero();
            assertThat(dispatcher.services().directory().all()).isEmpty();
            assertThat(dispatcher.campaign().table().statuses())
                    .hasSameSizeAs(jobs)
                    .allMatch(job -> job.ended().isPresent());
            assertThat(cluster.isEmpty()).as("the nodes hold no job").isTrue();
            return jobs.stream()
                    .map(submitted -> submitted.job().result().join().status())
                    .toList();
        }

        private void checkEnding(Submitted submitted) {
            assertThat(submitted.job().result())
                    .as("the result of job %d", submitted.job().id())
                    .isDone();
            JobResult result = submitted.job().result().join();
            assertThat(submitted.events().stream().filter(JobEvent.Ended.class::isInstance))
                    .containsExactly(new JobEvent.Ended(result));
            assertThat(submitted.events()).last().isInstanceOf(JobEvent.Ended.class);
            String failure = result.failure().map(Problem::summary).orElse("");
            List<String> failures = submitted
                    .job()
                    .tasks()
                    .map(tasks ->
                            tasks.failures().stream().map(Object::toString).toList())
                    .orElse(List.of(failure));
            assertThat(failures).noneMatch(text -> text.contains("internal error") && !text.contains("simulated"));
            assertThat(failure).doesNotStartWith("dismissed");

            Job job = submitted.job();
            JobSpec spec = job.spec().orElseThrow();
            EndReason reason = job.reason().orElseThrow();
            assertThat(reason == EndReason.SUCCEEDED).isEqualTo(result.succeeded());
            boolean mayStart = spec.after().stream().allMatch(id -> reasonOf(id) == EndReason.SUCCEEDED);
            if (!mayStart) {
                assertThat(job.status().started())
                        .as("the start of a job whose dependency failed")
                        .isEmpty();
                assertThat(reason).isIn(EndReason.DEPENDENCY, EndReason.CANCELLED);
            }
            boolean lacksNodes =
                    reason == EndReason.NODE_LOST || reason == EndReason.REFUSED || failure.startsWith("lost n");
            if (submitted.mortal()) {
                checkSurvival(submitted, result, lacksNodes && hasShrunk());
            } else if (!submitted.faulty() && mayStart && !(lacksNodes && hasShrunk())) {
                assertThat(result.status())
                        .as("the status of a job that behaves, after: %s", failure)
                        .isZero();
                int tasks = spec.array().map(TaskArray::size).orElse(1);
                assertThat(result.ranks()).hasSize(spec.array().isPresent() ? 0 : submitted.ranks());
                // A run that lost its node has been run again.
                assertThat(submitted.lines())
                        .hasValueBetween(
                                tasks * submitted.ranks(),
                                cluster.lost.isEmpty() ? tasks * submitted.ranks() : Integer.MAX_VALUE);
            }
        }

        private void checkSurvival(Submitted submitted, JobResult result, boolean lacksNodes) {
            if (!result.succeeded()) {
                assertThat(lacksNodes || result.ranks().stream().allMatch(rank -> rank.signal() != 0))
                        .as("a job with survivors succeeds, and yet: %s", result.failure())
                        .isTrue();
                return;
            }
            for (JobEvent event : submitted.events()) {
                if (event instanceof JobEvent.Spawned) {
                    survived.add("replaced a rank");
                } else if (event instanceof JobEvent.Warning warning
                        && warning.message().contains("goes on without")) {
                    survived.add(warning.message().startsWith("lost n") ? "survived a node" : "survived a rank");
                }
            }
        }

        private EndReason reasonOf(int id) {
            return dispatcher.campaign().table().reasonOf(id).orElseThrow();
        }
    }
}
