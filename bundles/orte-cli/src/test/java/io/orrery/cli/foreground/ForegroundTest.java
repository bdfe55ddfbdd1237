package io.orrery.cli.foreground;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.api.Inspection;
import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.base.ProblemException;
import io.orrery.cli.Terminal;
import io.orrery.cli.jobline.JobLine;
import io.orrery.cli.jobline.JobLineParser;
import io.orrery.cli.jobline.JobOptions;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.linux.Signals;
import io.orrery.support.Dialect;
import io.orrery.testing.TestSettings;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ForegroundTest {
    private final Terminal terminal = new Terminal();
    private final List<String> calls = new CopyOnWriteArrayList<>();
    private final Map<String, String> variables = new HashMap<>();
    private CompletableFuture<Inspection> inspection = CompletableFuture.completedFuture(null);
    private boolean waiting;

    private final Job job = (Job) Proxy.newProxyInstance(
            Job.class.getClassLoader(),
            new Class<?>[] {Job.class},
            (self, method, arguments) -> switch (method.getName()) {
                case "result" -> new CompletableFuture<>();
                case "inspect" -> inspection;
                default -> {
                    if (waiting && method.getName().equals("signal")) {
                        throw new ProblemException("job 1 has no rank to signal", "it is still waiting", "");
                    }
                    calls.add(method.getName() + " " + arguments[0]);
                    yield null;
                }
            });

    /** The step runs where a real launcher reads the job's files. */
    private void start(Runnable beforeAcceptance, String... words) {
        var parser = new JobLineParser(new OptionTable<>(Usage.of("run", "", "Runs", "", "run x"), JobOptions.all()));
        JobLine line = parser.parse(new JobLine(terminal.type(Path.of("/"), words), Dialect.OPENMPI));
        var unused = new Foreground(line).run(spec -> {
            beforeAcceptance.run();
            spec.listener().accept(new JobEvent.Accepted(1, TestSettings.of(variables, Map.of())));
            return job;
        });
    }

    @Test
    void aSignalThatIsNotForwardedActsAsOnAnyProcess() {
        variables.put("ess_base_forward_signals", "none");
        start(() -> terminal.send(Signals.USR1), "x");
        IntStream.of(Signals.TSTP, Signals.CONT).forEach(terminal::send);

        assertThat(calls).containsExactly("cancel 10");
        assertThat(terminal.suspended).isDone();
    }

    @Test
    void namedSignalsAreCaughtBesideTheUsualOnes() {
        variables.put("ess_base_forward_signals", "SIGWINCH, 29,usr1");
        start(() -> {}, "x");

        assertThat(terminal.caught)
                .contains(Signals.QUIT, Signals.TSTP, Signals.parse("URG"), 28, 29)
                .doesNotContain(Signals.parse("XFSZ"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "SIGKILL", "11", "40", "SIGNOPE", "none,USR1"})
    void aSignalThatCannotBeForwardedIsRefused(String list) {
        assertThatThrownBy(() -> ForwardedSignals.VARIABLE.type().parse(list))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aContinueThatOvertakesTheStopLeavesTheLauncherRunning() {
        inspection = new CompletableFuture<>();
        start(() -> {}, "x");
        IntStream.of(Signals.TSTP, Signals.CONT).forEach(terminal::send);
        inspection.complete(null);

        assertThat(calls).containsExactly("signal 19", "signal 18");
        assertThat(terminal.suspended).isNotDone();
    }

    @Test
    void endingSignalsCancelAndOthersArePassedOnInOrder() {
        start(() -> terminal.send(Signals.USR1), "x");
        IntStream.of(Signals.TSTP, Signals.TERM, Signals.KILL).forEach(terminal::send);

        assertThat(calls).containsExactly("signal 10", "signal 19", "cancel 15", "cancel 9", "cancel 9");
        assertThat(terminal.suspended).isDone();
    }

    @Test
    void aSignalForAWaitingJobGetsAWarningAndTheJobGoesOn() throws InterruptedException {
        waiting = true;
        start(() -> {}, "x");
        IntStream.of(Signals.TSTP, Signals.CONT, Signals.USR1).forEach(terminal::send);

        assertThat(terminal.errors.take()).contains("warning: ignored signal 10", "still waiting");
        assertThat(terminal.suspended).isDone();
        assertThat(calls).isEmpty();
    }

    @Test
    void aSignalEndsACommandThatIsStuckBeforeItsJobIsAccepted() {
        start(
                () -> {
                    terminal.send(Signals.TERM);
                    terminal.exited.join();
                },
                "x");

        assertThat(terminal.exited).isCompletedWithValue(143);
        assertThat(calls).containsExactly("cancel 15");
    }

    @Test
    void soDoesItsTimeLimit() {
        start(terminal.exited::join, "--timeout", "0.001", "x");

        assertThat(terminal.exited).isCompletedWithValue(110);
        assertThat(terminal.errors).singleElement().asString().contains("time limit", "FIFO");
    }
}
