package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;

/** The page of {@code orrery report}, from a real DVM and in a real browser. */
class ReportIT extends ShellTest {
    private static final String MARKUP = "</title></svg><img src=x><script>alert(1)</script>&lt;";

    /** Has Chromium lay report.html out, and returns what {@code inspect-report.html} finds in it. */
    private JsonNode inspect() throws Exception {
        Files.copy(RESOURCES.resolve("inspect-report.html"), directory.resolve("inspect.html"));
        String dom = sh("timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run"
                        + " --disable-background-networking --disable-component-update --disable-sync"
                        + " --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND'"
                        + (System.getProperty("user.name").equals("root") ? " --no-sandbox" : "")
                        + " --user-data-dir=profile --allow-file-access-from-files --dump-dom inspect.html")
                .ok();
        Matcher found = Pattern.compile("<pre>(.+)</pre>").matcher(dom);
        assertThat(found.find()).as(dom).isTrue();
        return new ObjectMapper().readTree(URLDecoder.decode(found.group(1), StandardCharsets.UTF_8));
    }

    private static List<String> texts(JsonNode list) {
        return StreamSupport.stream(list.spliterator(), false)
                .map(JsonNode::asText)
                .toList();
    }

    @Test
    void aBrowserShowsEveryJobAndUsersTextAsText() throws Exception {
        Needs.programs("chromium");
        startDvm("--host localhost:3");
        environment.put("MARKUP", MARKUP);
        assertThat(sh("orrery report --html -").ok()).contains("No job has been submitted");
        sh("orrery report").failedWith(1, "--html");
        sh("orrery report --html absent/report.html").failedWith(1, "cannot write absent/report.html", "no such file");

        sh("orrery submit --detach -n 1 --name sleeper sh -c '" + SLEEP + "'").ok();
        rankPids(1);
        sh("""
                printf 'good\\n%s\\xff\\ngood\\n' "$MARKUP" >items
                array=$(orrery submit --detach -n 1 --name "$MARKUP" --each-line items sh -c 'test "$ORRERY_ITEM" = good')
                after=$(orrery submit --detach -n 1 --after $array --array 1-1000 true)
                missing=$(orrery submit --detach -n 2 "./$MARKUP")
                orrery submit --detach --hold -n 1 true
                orrery wait $array $after $missing
                umask 077
                orrery report --html report.html
                """).ok();

        assertThat(sh("orrery events")
                        .ok()
                        .lines()
                        .filter(event -> event.contains("\"ended\"") && event.contains("\"task\"")))
                .hasSize(3)
                .allMatch(event -> event.contains("\"run_microseconds\":"));
        JsonNode page = inspect();

        assertThat(Files.getPosixFilePermissions(directory.resolve("report.html")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(texts(page.get("totals"))).containsExactly("Succeeded2", "Failed1,002", "Running1", "Waiting1");
        assertThat(texts(page.get("elements"))).contains("svg", "table").doesNotContain("img", "script");
        assertThat(page.get("requests").asInt()).isZero();
        assertThat(page.get("overflows").asBoolean()).isFalse();
        assertThat(texts(page.get("cells")))
                .contains(MARKUP + "\\xFF: " + MARKUP, "./" + MARKUP, "exit", "dependency", "launch")
                .contains("the array ended without 1,000 of its tasks");
        assertThat(page.get("bars").findValuesAsText("outcome"))
                .containsExactlyInAnyOrder("succeeded", "succeeded", "failed", "failed", "running");
        assertThat(page.get("bars").findValuesAsText("fill").stream().distinct())
                .hasSize(3);
        assertThat(page.get("bars").findValues("pixels")).allMatch(area -> area.asDouble() > 10);
        assertThat(page.get("bars").findValuesAsText("title")).anyMatch(title -> title.contains(MARKUP));
        assertThat(page.get("light").asText()).isNotEqualTo(page.get("dark").asText());
    }
}
