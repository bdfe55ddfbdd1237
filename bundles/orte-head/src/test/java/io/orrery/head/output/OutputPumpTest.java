package io.orrery.head.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Output;
import io.orrery.base.RawText;
import io.orrery.head.job.Roster;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Scheduler;
import io.orrery.testing.TestSettings;
import io.orrery.wireup.JobMap;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class OutputPumpTest {
    private final Queue<Runnable> onLoop = new ArrayDeque<>();
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private int workerTasks;

    /** Returns what a job of one rank prints. */
    private String printedBy(Map<String, String> variables, String text) {
        var roster = new Roster();
        var loop = new Scheduler() {
            @Override
            public void execute(Runnable task) {
                onLoop.add(task);
            }

            @Override
            public Timer after(Duration delay, Runnable task) {
                return () -> {};
            }
        };
        var pump = new OutputPump(
                Destination.of(
                        new Output.Merged(out, out, false),
                        roster,
                        TestSettings.of(variables, Map.of()),
                        new JobFiles(Path.of("/"), -1),
                        new MemoryBudget(1 << 30, "here")),
                loop,
                task -> {
                    workerTasks++;
                    task.run();
                },
                array -> {},
                failure -> {
                    throw new AssertionError(failure);
                });
        var finished = new AtomicBoolean();
        pump.open(roster.add(7, new JobMap(List.of("a"), new int[] {0}, List.of(1), 1)), () -> {
            if (!text.isEmpty()) {
                pump.write(0, Output.Channel.STDOUT, RawText.encode(text), () -> {});
            }
            pump.finish(Optional.empty(), () -> finished.set(true));
        });
        while (!onLoop.isEmpty()) {
            onLoop.remove().run();
        }
        assertThat(finished).isTrue();
        return RawText.decode(out.toByteArray());
    }

    @Test
    void aJobThatPrintsNothingNeedsNoWorker() {
        assertThat(printedBy(Map.of("orte_tag_output", "1"), "")).isEmpty();
        assertThat(workerTasks).isZero();
    }

    @Test
    void theFirstWriteOpensTheDestination() {
        assertThat(printedBy(Map.of("orte_tag_output", "1"), "hello\n")).isEqualTo("[7,0]<stdout>:hello\n");
    }

    @Test
    void aSilentJobStillHasItsDocument() {
        assertThat(printedBy(Map.of("orte_xml_output", "1"), "")).isEqualTo(XmlFormat.START + XmlFormat.END);
    }
}
