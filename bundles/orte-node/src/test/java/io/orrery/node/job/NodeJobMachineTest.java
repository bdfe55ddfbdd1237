package io.orrery.node.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Inspection;
import io.orrery.linux.Signals;
import io.orrery.linux.process.Child;
import io.orrery.protocol.Order;
import io.orrery.protocol.Recovery;
import io.orrery.protocol.Report;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeJobMachineTest {
    private static final Duration GRACE = Duration.ofSeconds(1);

    private final List<NodeEffect> effects = new ArrayList<>();
    private final NodeJobMachine machine = new NodeJobMachine(1, "here", effects::add);

    private void start(int ranks, int atOnce, int maxRestarts) {
        machine.onChecked(Optional.of(new NodeJobMachine.Share(
                IntStream.range(0, ranks).boxed().toList(), atOnce, ranks, GRACE, new Recovery(true, maxRestarts))));
        machine.onStart();
    }

    private <E> List<E> all(Class<E> kind) {
        return effects.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    private RankRun spawned(int index) {
        RankRun run = all(NodeEffect.Spawn.class).get(index).run();
        machine.onSpawned(run, 100 + index);
        return run;
    }

    private void exit(RankRun run, int signal) {
        machine.onExited(run, new Child.Exit(0, signal), Inspection.Progress.NEVER_JOINED);
        machine.onGroupEmpty(run);
        machine.onOutputEnded();
    }

    private void passLastTimer() {
        all(NodeEffect.After.class)
                .get(all(NodeEffect.After.class).size() - 1)
                .event()
                .run();
    }

    private List<Integer> signals() {
        return all(NodeEffect.Signal.class).stream()
                .map(NodeEffect.Signal::signal)
                .toList();
    }

    private static final Duration TO_SAVE = Duration.ofMinutes(10);

    private void pass(Duration delay) {
        for (NodeEffect.After timer : all(NodeEffect.After.class)) {
            if (timer.delay().equals(delay)) {
                effects.remove(timer);
                timer.event().run();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "10, DAEMON, 1",
        "10, LAUNCHER, 1",
        "10, RANKS, 0",
        "10, RANKS DAEMON LAUNCHER, 0",
        "10, LAUNCHER DAEMON, 1",
        "10, DAEMON DAEMON, 2",
        "10, RANKS DAEMON RANKS DAEMON, 0",
        "10, DAEMON LAUNCHER DAEMON LAUNCHER, 2",
        "15, DAEMON DAEMON, 1"
    })
    void aSignalFromSlurmIsPassedOnOnceUnlessTheRanksHaveIt(int signal, String routes, int passed) {
        start(1, 1, 0);
        spawned(0);

        for (String route : routes.split(" ")) {
            machine.onWarning(signal, SignalRoute.valueOf(route), TO_SAVE);
        }
        assertThat(signals()).isEqualTo(Collections.nCopies(passed, signal));

        pass(Checkpoint.COPIES_WITHIN);
        machine.onWarning(signal, SignalRoute.DAEMON, TO_SAVE);
        assertThat(signals()).hasSize(passed + 1);
    }

    @Test
    void ranksThatSaveAreNeitherRestartedNorEndedUntilTheirTimeIsUp() {
        start(2, 2, 5);
        RankRun dying = spawned(0);
        spawned(1);
        machine.onWarning(Signals.USR1, SignalRoute.RANKS, TO_SAVE);

        exit(dying, Signals.USR1);
        machine.onTerminate(false);
        pass(GRACE);
        assertThat(all(NodeEffect.Spawn.class)).hasSize(2);
        assertThat(signals()).isEmpty();

        pass(TO_SAVE);
        pass(GRACE);
        assertThat(signals()).containsExactly(Signals.TERM, Signals.CONT, Signals.KILL);
    }

    @Test
    void slurmsSigtermAfterOursIsNotRepeatedAndStillPutsOffTheKill() {
        start(1, 1, 0);
        spawned(0);
        machine.onTerminate(false);

        machine.onWarning(Signals.TERM, SignalRoute.DAEMON, TO_SAVE);
        pass(GRACE);
        assertThat(signals()).containsExactly(Signals.TERM, Signals.CONT);

        machine.onEndCheckpoint();
        assertThat(signals()).endsWith(Signals.KILL);
    }

    @Test
    void whatADeadWrapperLeavesMaySaveEvenWithoutTheHead() {
        start(1, 1, 0);
        RankRun wrapper = spawned(0);
        machine.onWarning(Signals.TERM, SignalRoute.RANKS, TO_SAVE);
        machine.onExited(wrapper, new Child.Exit(0, Signals.TERM), Inspection.Progress.NEVER_JOINED);
        machine.onGroupLingers(wrapper);

        machine.onHeadLost();
        pass(GRACE);
        assertThat(signals()).isEmpty();

        machine.onGroupEmpty(wrapper);
        machine.onOutputEnded();
        assertThat(machine.state()).isEqualTo(NodeJobState.CLEANING);
    }

    @Test
    void aStagedJobStartsEachRankAsAnotherEndsAndKeepsItsDataUntilReleased() {
        start(2, 1, 0);
        assertThat(all(NodeEffect.Spawn.class)).hasSize(1);
        exit(spawned(0), 0);
        exit(spawned(1), 0);
        assertThat(machine.state()).isEqualTo(NodeJobState.DRAINED);
        assertThat(all(NodeEffect.CleanUp.class)).isEmpty();
        machine.onRelease();
        machine.onCleanedUp();
        assertThat(effects).endsWith(new NodeEffect.Tell(new Report.Finished(1)));
    }

    @Test
    void aRankThatOutlastsSigkillIsGivenUp() {
        start(1, 1, 0);
        spawned(0);
        machine.onTerminate(false);
        assertThat(signals()).containsExactly(Signals.TERM, Signals.CONT);
        passLastTimer();
        assertThat(signals()).endsWith(Signals.KILL);
        passLastTimer();
        machine.onOutputEnded();
        assertThat(machine.state()).isEqualTo(NodeJobState.DRAINED);
        assertThat(all(NodeEffect.Tell.class)).anyMatch(tell -> tell.report() instanceof Report.Warned);
    }

    @Test
    void aStuckCheckDoesNotKeepTheJobAndIsCleanedUpWhenItReturns() {
        machine.onTerminate(false);
        passLastTimer();
        assertThat(machine.state()).isEqualTo(NodeJobState.DONE);
        machine.onChecked(Optional.empty());
        machine.onCleanedUp();
        assertThat(all(NodeEffect.CleanUp.class)).hasSize(1);
        assertThat(all(NodeEffect.Tell.class)).containsExactly(new NodeEffect.Tell(new Report.Finished(1)));
    }

    @Test
    void aSignalReachesARankThatStartsAfterIt() {
        machine.onSignal(new Order.Signal(1, 1, 10));
        start(2, 2, 0);
        spawned(0);
        RankRun second = spawned(1);
        assertThat(all(NodeEffect.Signal.class)).containsExactly(new NodeEffect.Signal(second, 10));
    }

    @Test
    void aFailedRankIsRestartedUpToItsLimit() {
        start(1, 1, 1);
        exit(spawned(0), Signals.KILL);
        assertThat(all(NodeEffect.ReportExit.class)).isEmpty();
        exit(spawned(1), Signals.KILL);
        assertThat(all(NodeEffect.ReportExit.class)).hasSize(1);
        assertThat(machine.state()).isEqualTo(NodeJobState.DRAINED);
    }
}
