package io.orrery.head.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Inspection;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.linux.Signals;
import io.orrery.protocol.FaultTolerance;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Order;
import io.orrery.protocol.Recovery;
import io.orrery.protocol.Report;
import io.orrery.wireup.JobMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The head's part in jobs that go on when a rank dies. Each launch has one rank on each of two nodes. */
class SurvivalTest {
    private static final Problem LOSS = new Problem("lost b", "", "");

    private final List<JobEffect> effects = new ArrayList<>();
    private final JobMachine machine = new JobMachine(Optional.empty(), false, effects::add);

    private World running(int id, FaultTolerance tolerance) {
        World world = machine.launch(new World.Layout(
                id,
                id,
                new JobMap(List.of("a", "b"), new int[] {0, 1}, List.of(2), 2),
                List.of(1, 1),
                Launch.NO_INPUT,
                new Endings.Rules(false, new Recovery(true, 0), tolerance, id > 1),
                0));
        fromBoth(world, new Report.Prepared(id));
        machine.onOutputOpened(world);
        machine.onReport(world, 0, new Report.Started(id, 0, 100));
        machine.onReport(world, 1, new Report.Started(id, 1, 101));
        fromBoth(world, new Report.Waiting(id, true));
        return world;
    }

    private void fromBoth(World world, Report report) {
        machine.onReport(world, 0, report);
        machine.onReport(world, 1, report);
    }

    private void exit(World world, int rank, int code, int signal, Inspection.Progress progress) {
        machine.onReport(world, rank, new Report.Exited(world.id(), rank, code, signal, progress, 0));
        machine.onReport(world, rank, new Report.Drained(world.id()));
    }

    private void kill(World world, int rank) {
        exit(world, rank, 0, Signals.KILL, Inspection.Progress.JOINED);
    }

    private void finish(World world, int rank, int code) {
        exit(world, rank, code, 0, Inspection.Progress.FINALIZED);
    }

    private JobResult result() {
        for (World world : machine.liveWorlds()) {
            fromBoth(world, new Report.Drained(world.id()));
        }
        for (World world : machine.liveWorlds()) {
            fromBoth(world, new Report.Finished(world.id()));
        }
        machine.onFlushed();
        return ((JobEffect.End) effects.get(effects.size() - 1)).outcome().result();
    }

    @Test
    void aRankThatTheJobHasDismissedIsNoFailure() {
        World world = running(1, FaultTolerance.NONE);
        world.endings().onDismissed(BitSet.valueOf(new long[] {0b10}));
        kill(world, 1);
        finish(world, 0, 0);
        assertThat(result().status()).isZero();
    }

    @Test
    void aDismissedRankThatDiesOfAnotherSignalIsAFailure() {
        World world = running(1, FaultTolerance.NONE);
        world.endings().onDismissed(BitSet.valueOf(new long[] {0b10}));
        exit(world, 1, 0, Signals.USR1, Inspection.Progress.JOINED);
        assertThat(result().status()).isEqualTo(128 + Signals.USR1);
    }

    @ParameterizedTest
    @CsvSource({"ULFM,0,0", "ULFM,4,4", "HYDRA,0,137", "HYDRA,4,141"})
    void theStatusFollowsThePeersRules(FaultTolerance tolerance, int survivorsCode, int status) {
        World world = running(1, tolerance);
        kill(world, 1);

        assertThat(machine.state()).isEqualTo(JobState.RUNNING);
        assertThat(effects).contains(new JobEffect.AnnounceDeath(world, new Death(1, 1, 0, Signals.KILL)));
        assertThat(effects.contains(
                        new JobEffect.Broadcast(world, new Order.Signal(1, JobSpec.ALL_RANKS, Signals.USR1))))
                .isEqualTo(tolerance == FaultTolerance.HYDRA);
        finish(world, 0, survivorsCode);
        assertThat(result().status()).isEqualTo(status);
    }

    @Test
    void aJobWithNoSurvivorFails() {
        World world = running(1, FaultTolerance.ULFM);
        kill(world, 0);
        kill(world, 1);

        assertThat(result().failure().orElseThrow().cause()).isEqualTo("no rank has survived");
    }

    @Test
    void aDeathBeforeJoiningEndsAJobThatWouldWaitForIt() {
        exit(running(1, FaultTolerance.ULFM), 1, 0, Signals.KILL, Inspection.Progress.NEVER_JOINED);

        assertThat(machine.state()).isEqualTo(JobState.ENDING);
        assertThat(result().status()).isEqualTo(137);
    }

    @ParameterizedTest
    @CsvSource({"ULFM,RUNNING", "HYDRA,ENDING", "NONE,ENDING"})
    void onlyUlfmSurvivesALostNode(FaultTolerance tolerance, JobState state) {
        World world = running(1, tolerance);
        machine.onNodeLost(world, 1, LOSS);

        assertThat(machine.state()).isEqualTo(state);
        assertThat(world.endings().hasGone(1)).isEqualTo(state == JobState.RUNNING);
    }

    @Test
    void aReplacementHearsOfEarlierDeathsAndTheDeadAreKeptUntilItEnds() {
        World first = running(1, FaultTolerance.ULFM);
        kill(first, 0);
        World second = running(2, FaultTolerance.ULFM);
        second.endings().onNameFound();
        machine.onNodeLost(first, 1, LOSS);

        assertThat(effects)
                .contains(
                        new JobEffect.AnnounceDeath(second, new Death(1, 0, 0, Signals.KILL)),
                        new JobEffect.AnnounceDeath(second, new Death(1, 1, 0, Signals.KILL)));
        assertThat(effects).doesNotContain(new JobEffect.Broadcast(first, new Order.Release(1)));
        finish(second, 0, 0);
        finish(second, 1, 0);
        assertThat(effects).contains(new JobEffect.Broadcast(first, new Order.Release(1)));
        assertThat(result().status()).isZero();
    }

    @Test
    void aReplacementThatDiesWhileItsParentWaitsEndsTheJob() {
        running(1, FaultTolerance.ULFM);
        kill(running(2, FaultTolerance.ULFM), 0);

        assertThat(result().failure().orElseThrow().cause()).contains("had not connected");
    }

    @Test
    void aSpawnThatItsParentsHaveGivenUpIsEndedAfterThem() {
        World parent = running(1, FaultTolerance.ULFM);
        World child = running(2, FaultTolerance.ULFM);
        kill(parent, 0);
        finish(parent, 1, 0);

        assertThat(effects).contains(new JobEffect.Broadcast(child, new Order.Terminate(2, false)));
        kill(child, 0);
        kill(child, 1);
        assertThat(result().status()).isZero();
    }
}
