package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What was written for the release, and is compiled against its API, runs unchanged on today's build. */
class ReleasedProgramsIT extends ShellTest {
    /** A rank that speaks the vendor's protocol. */
    static final String EXCHANGE = " bash -c 'printf $ORRERY_RANK >&$FABRIC_FD; read -r all <&$FABRIC_FD;"
            + " [ -d $FABRIC_DIRECTORY ] && [ $FABRIC_PORT -gt 0 ] && echo $FABRIC heard=$all $FABRIC_STARTED'";

    /** The fields of an event whose values differ from run to run, or are words for people. */
    private static final Set<String> VARYING = Set.of("time", "pid", "host", "name", "message", "failure");

    @TempDir
    static Path built;

    private static Path api;
    private static Path bundle;

    @BeforeAll
    static void buildTheVendorsBundle() throws Exception {
        api = Release.api(built);
        bundle = Release.vendorBundle(api, "1");
    }

    @Test
    void theVendorsBundleWorksInTheSiteFolder() throws Exception {
        write("nodes", "localhost 3\n");
        sh("cp -a $DISTRIBUTION copy; cp " + bundle + " copy/site").ok();
        String run = "FABRIC_NODES=nodes copy/bin/orrery run --bind-to none ";
        assertThat(sh(run + "--mca fabric_lanes 8" + EXCHANGE).sortedLines())
                .containsExactly(
                        "lanes=8 size=3 local=0 heard=012",
                        "lanes=8 size=3 local=1 heard=012",
                        "lanes=8 size=3 local=2 heard=012");
        assertThat(sh("copy/bin/orrery info --select wireup --mca fabric_lanes 0")
                        .ok())
                .contains("the fabric has no lanes");
        sh(run + "bash -c 'printf ! >&$FABRIC_FD; sleep 100'").failedWith(1, "the fabric is down", "call the vendor");
    }

    @Test
    void theVendorsBundleIsSwappedUnderARunningJob() throws Exception {
        startDvm("--host localhost:4");
        sh("orrery component install " + bundle).ok();
        Running waiting = start("orrery submit -n 1" + EXCHANGE
                + " : -n 1 sh -c 'until [ -e go ]; do sleep 0.05; done; exec \"$@\"' sh" + EXCHANGE);
        await("rank 0 waits", () -> sh("orrery ps --why 1").out().contains("rank 0 waits in the fabric's exchange"));

        sh("orrery component install " + Release.vendorBundle(api, "2")).ok();
        assertThat(sh("orrery component list").ok()).containsPattern("wireup +fabric +2.0.0");
        List<String> heard = List.of("lanes=2 size=2 local=0 heard=01", "lanes=2 size=2 local=1 heard=01");
        assertThat(sh("orrery submit -n 2" + EXCHANGE).sortedLines()).isEqualTo(heard);
        write("go", "");
        assertThat(waiting.finish().sortedLines()).isEqualTo(heard);
    }

    @Test
    void theEmbeddingProgramSeesWhatItSawThen() throws Exception {
        Path classes = Release.compile(Release.FOLDER.resolve("embedder"), List.of(api), built.resolve("embedder"));
        assertThat(sh(System.getProperty("java.home") + "/bin/java -XX:TieredStopAtLevel=1 -cp \"" + classes
                                + ":$DISTRIBUTION/lib/*:$DISTRIBUTION/bundles/*\" com.example.campaign.Campaign "
                                + bundle)
                        .ok())
                .isEqualTo(read(Release.FOLDER.resolve("embedder/output.txt")));
    }

    @Test
    void theEventLogHasEveryFieldThatItHadThen() throws Exception {
        Set<String> then = fieldsOf(read(Release.FOLDER.resolve("events.jsonl")));
        assertThat(then).contains("rank_restarting.restarts = 1", "placed.nodes.slots = 2", "ended.time is STRING");
        assertThat(fieldsOf(sh(Release.FOLDER + "/log-events").ok())).containsAll(then);
    }

    private static Set<String> fieldsOf(String log) throws IOException {
        var fields = new TreeSet<String>();
        for (String line : log.lines().toList()) {
            JsonNode event = new ObjectMapper().readTree(line);
            addFields(event.get("event").asText(), event, fields);
        }
        return fields;
    }

    private static void addFields(String path, JsonNode value, Set<String> fields) {
        if (value.isObject()) {
            value.properties().forEach(field -> addFields(path + "." + field.getKey(), field.getValue(), fields));
        } else if (value.isArray()) {
            value.forEach(element -> addFields(path, element, fields));
        } else if (VARYING.contains(path.substring(path.lastIndexOf('.') + 1))) {
            fields.add(path + " is " + value.getNodeType());
        } else {
            fields.add(path + " = " + value);
        }
    }
}
