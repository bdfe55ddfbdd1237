package io.orrery.dvm.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.api.Dvm;
import io.orrery.api.DvmEvent;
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
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class HtmlReportTest {
    private static final String ON_N0 = ", 'nodes': [{'host': 'n0', 'ranks': 1, 'slots': 1}]";

    /** Returns the report of these events, which are a second apart. */
    private static HtmlReport reportOf(String... events) {
        @SuppressWarnings("unchecked")
        Function<Object[], Object> replay = arguments -> {
            for (int i = 0; i < events.length; i++) {
                String json = "{'time': '" + Campaigns.BEGIN.plusSeconds(i) + "', 'event': " + events[i] + "}";
                ((Consumer<DvmEvent>) arguments[1]).accept(DvmEvent.fromJson(json.replace('\'', '"')));
            }
            return null;
        };
        Dvm dvm = Doubles.of(
                Dvm.class,
                Map.of(
                        "name", none -> "test",
                        "nodes", none -> List.of(new NodeStatus("n0", 2, 0, Optional.empty())),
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
        String words = wordsOf(reportOf(
                "'submitted', 'job': 1, 'command': './app', 'tasks': 1000000",
                "'submitted', 'job': 2, 'command': './plot', 'tasks': 5",
                "'started', 'job': 1, 'task': 0" + ON_N0,
                "'ended', 'job': 1, 'task': 0, 'reason': 'exit'",
                "'ended', 'job': 1, 'reason': 'exit'",
                "'ended', 'job': 2, 'reason': 'dependency'"));

        assertThat(words)
                .contains("|Succeeded|0|Failed|1,000,005|Running|0|Waiting|0|")
                .contains("|By reason: 1 exit; 999,999 cancelled; 5 dependency.|")
                .contains("|1|./app|4 s|cancelled|the array ended without 999,999 of its tasks|");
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
