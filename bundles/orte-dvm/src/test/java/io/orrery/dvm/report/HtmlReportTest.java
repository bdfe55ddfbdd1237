package io.orrery.dvm.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.api.ArrayStatus;
import io.orrery.api.Dvm;
import io.orrery.api.DvmEvent;
import io.orrery.api.EndReason;
import io.orrery.api.Job;
import io.orrery.api.JobStatus;
import io.orrery.api.NodeStatus;
import io.orrery.dvm.Doubles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class HtmlReportTest {
    private static final String ON_N0 = ", 'nodes': [{'host': 'n0', 'ranks': 1, 'slots': 1}]";

    private final Map<Integer, Job> jobs = new TreeMap<>();
    private int firstSequence = 1;

    /** Gives the DVM a job, which has ended unless the reason is null. */
    private void know(int id, EndReason reason, ArrayStatus tasks) {
        var status =
                new JobStatus(id, "./known", 1, Campaigns.BEGIN, Optional.empty(), Optional.empty(), Optional.empty());
        jobs.put(
                id,
                Doubles.of(
                        Job.class,
                        Map.of(
                                "status", none -> status,
                                "spec", none -> Optional.empty(),
                                "reason", none -> Optional.ofNullable(reason),
                                "tasks", none -> Optional.ofNullable(tasks))));
    }

    private static ArrayStatus tasks(int size, int running, int succeeded, int failedTask) {
        return ArrayStatus.of(
                size,
                running,
                succeeded,
                List.of(ArrayStatus.Failure.of(failedTask, EndReason.EXIT, 1, Optional.empty())));
    }

    /** Returns the report of these events, which are a second apart. */
    private HtmlReport reportOf(String... events) {
        @SuppressWarnings("unchecked")
        Function<Object[], Object> replay = arguments -> {
            for (int i = 0; i < events.length; i++) {
                String json = "{'sequence': " + (firstSequence + i) + ", 'time': '" + Campaigns.BEGIN.plusSeconds(i)
                        + "', 'event': " + events[i] + "}";
                ((Consumer<DvmEvent>) arguments[1]).accept(DvmEvent.fromJson(json.replace('\'', '"')));
            }
            return null;
        };
        Dvm dvm = Doubles.of(
                Dvm.class,
                Map.of(
                        "name", none -> "test",
                        "nodes", none -> List.of(new NodeStatus("n0", 2, 0, Optional.empty())),
                        "jobs", none -> jobs.values().stream().map(Job::status).toList(),
                        "attach", id -> Optional.ofNullable(jobs.get((Integer) id[0])),
                        "events", replay));
        return new HtmlReport(dvm, Clock.fixed(Campaigns.BEGIN.plusSeconds(events.length), ZoneOffset.UTC));
    }

    /** Returns the page's words, with a bar in the place of each run of tags. */
    private static String wordsOf(HtmlReport report) throws IOException {
        var page = new ByteArrayOutputStream();
        report.writeHtml(page);
        return page.toString(StandardCharsets.UTF_8).replaceAll("(<[^>]*>)+", "|");
    }

    @Test
    void anArrayCountsAsItsTasksThroughRetriesAndARestart() throws IOException {
        know(1, null, tasks(10, 1, 1, 0));
        String words = wordsOf(reportOf(
                "'submitted', 'job': 1, 'name': 'sweep', 'command': './app', 'tasks': 10",
                "'started', 'job': 1, 'task': 0" + ON_N0,
                "'retrying', 'job': 1, 'task': 0, 'reason': 'signal'",
                "'started', 'job': 1, 'task': 0" + ON_N0,
                "'started', 'job': 1, 'task': 1" + ON_N0,
                "'ended', 'job': 1, 'task': 0, 'reason': 'exit', 'item': 'a.dat', 'failure': {'what': 'it broke'}",
                "'resumed'",
                "'started', 'job': 1, 'task': 1" + ON_N0,
                "'ended', 'job': 1, 'task': 1, 'reason': 'succeeded'",
                "'started', 'job': 1, 'task': 2" + ON_N0));

        assertThat(words)
                .contains("|Succeeded|1|Failed|1|Running|1|Waiting|7|Retries|1|Runs cut off|1|")
                .contains("|1[0]|a.dat: sweep|5 s|n0|exit|it broke|")
                .contains("|1[0]|sweep|2 s|n0|signal|");
    }

    @Test
    void tasksThatNeverStartedAreFailuresToo() throws IOException {
        know(1, EndReason.CANCELLED, tasks(1_000_000, 0, 0, 0));
        know(2, EndReason.DEPENDENCY, ArrayStatus.of(5, 0, 0, List.of()));
        String words = wordsOf(reportOf(
                "'submitted', 'job': 1, 'command': './app', 'tasks': 1000000",
                "'submitted', 'job': 2, 'command': './plot', 'tasks': 5",
                "'started', 'job': 1, 'task': 0" + ON_N0,
                "'ended', 'job': 1, 'task': 0, 'reason': 'exit'",
                "'ended', 'job': 1, 'reason': 'cancelled'",
                "'ended', 'job': 2, 'reason': 'dependency'"));

        assertThat(words)
                .contains("|Succeeded|0|Failed|1,000,005|Running|0|Waiting|0|")
                .contains("|By reason: 1 exit; 999,999 cancelled; 5 dependency.|")
                .contains("|1|./app|4 s|cancelled|the array ended without 999,999 of its tasks|");
    }

    @Test
    void endsWhoseEventsWereLostInAKillStillCount() throws IOException {
        know(1, EndReason.EXIT, tasks(3, 0, 2, 1));
        know(2, EndReason.SIGNAL, null);
        String words = wordsOf(reportOf(
                "'submitted', 'job': 1, 'command': './app', 'tasks': 3",
                "'submitted', 'job': 2, 'command': './crash'",
                "'submitted', 'job': 3, 'command': './forgotten', 'tasks': 7",
                "'resumed'",
                "'ended', 'job': 1, 'reason': 'exit'"));

        assertThat(words)
                .contains("|Succeeded|9|Failed|2|Running|0|Waiting|0|", "|1[1]|./app|", "|2|./crash|")
                .doesNotContain("dropped");
    }

    @Test
    void failuresOutliveAHistoryThatWasFull() throws IOException {
        firstSequence = 5000;
        know(1, EndReason.TIMEOUT, null);
        know(2, null, tasks(100, 1, 90, 7));
        String words = wordsOf(reportOf("'started', 'job': 2, 'task': 92" + ON_N0));

        assertThat(words)
                .contains(
                        "has dropped its earlier events",
                        "|Succeeded|90|Failed|2|Running|1|Waiting|8|",
                        "|2[7]|./known|");
    }

    @Test
    void aRunEndsWhenItGaveItsSlotsBack() throws IOException {
        String words = wordsOf(reportOf(
                "'submitted', 'job': 1, 'command': './app'",
                "'started', 'job': 1" + ON_N0,
                "'ended', 'job': 1, 'reason': 'succeeded', 'run_microseconds': 250000"));

        assertThat(words).contains("for 250 ms from 1 s");
    }

    @Test
    void aFullDiskIsReportedAsSuch() throws IOException {
        try (OutputStream full = Files.newOutputStream(Path.of("/dev/full"))) {
            assertThatThrownBy(() -> reportOf().writeHtml(full))
                    .isExactlyInstanceOf(IOException.class)
                    .hasNoCause();
        }
    }
}
