package io.orrery.itests;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's commands work as they are printed. Those that build are in {@link ShipIT}. */
class ManualIT extends ClusterTest {
    private static final String PROMPT = "$ ";

    static List<String> scripts() throws IOException {
        return Manual.scripts(false);
    }

    @ParameterizedTest(name = "example {index}")
    @MethodSource("scripts")
    void anExampleRuns(String script) throws Exception {
        Result result = runExample("set -e\n" + script);

        assertThat(result.status()).as("%s said %s", script, result.err()).isZero();
    }

    @ParameterizedTest(name = "session {index}")
    @MethodSource("io.orrery.itests.Manual#sessions")
    void aSessionPrintsWhatItShows(String session) throws Exception {
        Map<Boolean, List<String>> lines = session.lines().collect(partitioningBy(line -> line.startsWith(PROMPT)));
        String commands = lines.get(true).stream()
                .map(line -> line.substring(PROMPT.length()))
                .collect(joining("\n"));

        String output = runExample("exec 2>&1\n" + commands).ok();

        // The ranks print in any order.
        assertThat(withoutPidsAndTimes(output.lines()))
                .as(session)
                .containsExactlyInAnyOrderElementsOf(withoutPidsAndTimes(lines.get(false).stream()));
    }

    private Result runExample(String script) throws Exception {
        Needs.programs("lstopo-no-graphics");
        Mpi.OPEN_MPI_4.build(this, "hello.c");
        write("hosts", "n1:2\nn2:2\n");
        environment.putAll(Map.of(
                "ORRERY", DISTRIBUTION.toString(),
                "ORRERY_MCA_rmaps_base_oversubscribe", "1",
                "ORRERY_DVM", directory.getFileName().toString()));
        return sh("lstopo-no-graphics -i 'package:2 numa:1 core:4 pu:2' node.xml; $RESOURCES/gpu-node >gpu-node.xml\n"
                + script);
    }

    private static List<String> withoutPidsAndTimes(Stream<String> lines) {
        return lines.map(line -> line.replaceAll("pid\\W+\\d+|\\d{4}-[\\dT:.-]+Z|\\d+:\\d\\d:\\d\\d", "_"))
                .toList();
    }

    @Test
    void everyLinkLeadsSomewhere() throws IOException {
        for (String page : Manual.pages()) {
            Path file = Manual.ROOT.resolve(page);
            Matcher link = Pattern.compile("]\\(([^)#]*)#?([^)]*)\\)").matcher(read(file));
            while (link.find()) {
                Path target = link.group(1).isEmpty() ? file : file.resolveSibling(link.group(1));
                assertThat(target).as("a link in %s", page).exists();
                if (!link.group(2).isEmpty()) {
                    assertThat(anchorsOf(target)).as("a link in %s", page).contains(link.group(2));
                }
            }
        }
    }

    private static Stream<String> anchorsOf(Path page) throws IOException {
        return read(page)
                .lines()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'));
    }
}
