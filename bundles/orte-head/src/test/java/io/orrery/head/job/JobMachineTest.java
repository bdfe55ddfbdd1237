package io.orrery.head.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Inspection;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.base.Problem;
import io.orrery.protocol.FaultTolerance;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Numbers;
import io.orrery.protocol.Order;
import io.orrery.protocol.Recovery;
import io.orrery.protocol.Report;
import io.orrery.wireup.JobMap;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JobMachineTest {
    private final List<JobEffect> effects = new ArrayList<>();
    private final JobMachine machine = new JobMachine(Optional.of(Duration.ofSeconds(5)), false, effects::add);

    /** Launches one rank on each of two nodes. */
    private World launch(int id) {
        return machine.launch(new World.Layout(
                id,
                id,
                new JobMap(List.of("a", "b"), new int[] {0, 1}, List.of(2), 2),
                List.of(1, 1),
                Launch.NO_INPUT,
                new Endings.Rules(false, new Recovery(true, 0), FaultTolerance.NONE, false),
                0));
    }

    private World placed() {
        machine.startClock(Duration.ZERO);
        return launch(1);
    }

    private World running() {
        World world = placed();
        fromBoth(world, new Report.Prepared(1));
        machine.onOutputOpened(world);
        machine.onReport(world, 0, new Report.Started(1, 0, 100));
        machine.onReport(world, 1, new Report.Started(1, 1, 101));
        return world;
    }

    private void fromBoth(World world, Report report) {
        machine.onReport(world, 0, report);
        machine.onReport(world, 1, report);
    }

    private void exit(World world, int rank, int code, Inspection.Progress progress) {
        machine.onReport(world, rank, new Report.Exited(1, rank, code, 0, progress, 0));
    }

    private <E> List<E> all(Class<E> kind) {
        return effects.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    private List<Order> orders() {
        return all(JobEffect.Broadcast.class).stream()
                .map(JobEffect.Broadcast::order)
                .toList();
    }

    private JobResult finish(World world) {
        fromBoth(world, new Report.Drained(1));
        fromBoth(world, new Report.Finished(1));
        assertThat(machine.state()).isEqualTo(JobState.FLUSHING);
        machine.onFlushed();
        assertThat(all(JobEffect.End.class)).hasSize(1);
        return all(JobEffect.End.class).get(0).outcome().result();
    }

    @Test
    void noRankStartsUntilAllNodesAndTheOutputAreReady() {
        World world = placed();
        machine.onReport(world, 0, new Report.Prepared(1));
        assertThat(world.explainDelay().orElseThrow()).contains("checked on b");
        machine.onReport(world, 1, new Report.Prepared(1));
        assertThat(orders()).isEmpty();
        machine.onOutputOpened(world);
        assertThat(orders()).containsExactly(new Order.Start(1));
        assertThat(machine.state()).isEqualTo(JobState.STARTING);
    }

    @Test
    void theFirstFailureDecides() {
        World world = running();
        assertThat(machine.state()).isEqualTo(JobState.RUNNING);
        exit(world, 1, 3, Inspection.Progress.NEVER_JOINED);
        exit(world, 0, 4, Inspection.Progress.NEVER_JOINED);
        machine.onCancel(15);
        assertThat(finish(world).status()).isEqualTo(3);
        assertThat(orders()).containsExactly(new Order.Start(1), new Order.Terminate(1, false), new Order.Release(1));
    }

    @Test
    void ranksAreInspectedBeforeTheirTimeLimitEndsThem() {
        World world = running();
        all(JobEffect.After.class).get(0).event().run();
        assertThat(machine.state()).isEqualTo(JobState.INSPECTING);
        assertThat(orders()).containsExactly(new Order.Start(1));
        machine.onInspected("rank 0 waits", true);
        assertThat(orders()).endsWith(new Order.Terminate(1, false));
        assertThat(finish(world).failure().orElseThrow().summary()).contains("5 s", "rank 0 waits");
    }

    @Test
    void aRankThatLeftWithoutFinalizingIsNotShownAsFinalized() {
        World world = running();
        exit(world, 0, 0, Inspection.Progress.JOINED);
        exit(world, 1, 0, Inspection.Progress.FINALIZED);
        List<Inspection.RankState> ranks = List.of(
                world.endings().lastKnownOf(0, Inspection.Activity.UNKNOWN),
                world.endings().lastKnownOf(1, Inspection.Activity.UNKNOWN));
        assertThat(Explanation.of(ranks, List.of()))
                .contains("rank 0 on a: exited without finalizing", "rank 1 on b: exited, finalized");
    }

    @Test
    void aSpawnThatFailsItsCheckLeavesTheJobRunning() {
        running();
        World child = launch(2);
        machine.onFailure(child, Verdict.failed(new Problem("no such program", "", "")));
        fromBoth(child, new Report.Finished(2));
        assertThat(all(JobEffect.SpawnFailed.class)).hasSize(1);
        assertThat(machine.state()).isEqualTo(JobState.RUNNING);
        assertThat(machine.liveWorlds()).hasSize(1);
    }

    @Test
    void aNodeThatCleansUpUnaskedFailsTheJob() {
        World world = placed();
        machine.onReport(world, 1, new Report.Finished(1));
        machine.onReport(world, 0, new Report.Finished(1));
        machine.onFlushed();
        assertThat(all(JobEffect.End.class)
                        .get(0)
                        .outcome()
                        .result()
                        .failure()
                        .orElseThrow()
                        .what())
                .contains("daemon on b");
    }

    @Test
    void afterABugTheJobEndsEvenIfNoNodeAnswers() {
        World world = running();
        machine.onThrown(new Problem("internal error", "", ""));
        all(JobEffect.After.class).get(1).event().run();
        assertThat(effects).contains(new JobEffect.AllReached(world, Milestone.FINISHED));
        assertThat(orders()).endsWith(new Order.Release(1));
        machine.onFlushed();
        machine.giveUp(new Problem("again", "", ""));
        assertThat(all(JobEffect.End.class))
                .singleElement()
                .matches(end -> end.outcome().result().status() == 1);
    }

    /** Returns the bytes that the machine allocates for a whole job on 100 nodes, and leaves its effects. */
    private long bytesOfAJob(int perNode) {
        int nodes = 100;
        var map = new JobMap(
                IntStream.range(0, nodes).mapToObj(node -> "n" + node).toList(),
                IntStream.range(0, nodes * perNode).map(rank -> rank / perNode).toArray(),
                List.of(nodes * perNode),
                0);
        List<Numbers> ranks = IntStream.range(0, nodes)
                .mapToObj(node -> Numbers.of(map.ranksOn(node)))
                .toList();
        Numbers pids = Numbers.of(perNode, i -> 1000 + i);
        effects.clear();
        var own = new JobMachine(Optional.empty(), false, effects::add);
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        World world = own.launch(new World.Layout(
                1,
                1,
                map,
                Collections.nCopies(nodes, perNode),
                Launch.NO_INPUT,
                new Endings.Rules(false, new Recovery(true, 0), FaultTolerance.NONE, false),
                0));
        for (int node = 0; node < nodes; node++) {
            own.onReport(world, node, new Report.Prepared(1));
        }
        own.onOutputOpened(world);
        for (int node = 0; node < nodes; node++) {
            own.onReport(world, node, new Report.Started(1, ranks.get(node), pids));
            own.onReport(world, node, new Report.Exited(1, ranks.get(node), 0, 0, Inspection.Progress.FINALIZED, 1));
            own.onReport(world, node, new Report.Drained(1));
        }
        for (int node = 0; node < nodes; node++) {
            own.onReport(world, node, new Report.Finished(1));
        }
        own.onFlushed();
        return threads.getCurrentThreadAllocatedBytes() - before;
    }

    @Test
    void aRankThatEndsWellCostsNoEffectAndNoObject() {
        bytesOfAJob(8);
        long bytesOfFew = bytesOfAJob(8);
        int effectsOfFew = effects.size();
        // A pid and a reference. The smallest object has 16 bytes.
        assertThat(bytesOfAJob(1008) - bytesOfFew).isLessThan(100 * 1000 * 14);
        assertThat(effects).hasSize(effectsOfFew);

        var last = new JobResult.RankEnding(100_799, "n99", 2007, 0, 0);
        assertThat(all(JobEffect.End.class).get(0).outcome().result().ranks())
                .hasSize(100_800)
                .last()
                .isEqualTo(last);
        List<JobEffect.PublishEach> events = all(JobEffect.PublishEach.class);
        assertThat(events.get(198).ofRanks())
                .hasSize(1008)
                .last()
                .isEqualTo(new JobEvent.RankStarted(100_799, "n99", 2007));
        assertThat(events.get(199).ofRanks()).hasSize(1008).last().isEqualTo(new JobEvent.RankEnded(last));
    }
}
