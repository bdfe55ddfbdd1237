package io.orrery.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.cli.output.Json;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DiagnosisTest {
    private static Findings diagnose(Map<String, String> first, Map<String, String> second) {
        var findings = new Findings();
        for (Map<String, String> system : List.of(first, second)) {
            findings.nodes.add(new Findings.Node(
                    "n" + (findings.nodes.size() + 1), 1, Optional.of(new MachineFacts(system, Map.of()))));
        }
        Diagnosis.add(findings);
        return findings;
    }

    @Test
    void slingshotWithoutAVniIsAWarningAndWithOneNothing() {
        Map<String, String> bare = Map.of(MachineFacts.NICS, "cxi0");
        assertThat(diagnose(bare, bare).warnings).singleElement().asString().contains("default service");
        Map<String, String> tagged = Map.of(MachineFacts.NICS, "cxi0", MachineFacts.VNIS, "4034");
        assertThat(diagnose(tagged, tagged).warnings).isEmpty();
        assertThat(diagnose(tagged, tagged).problems).isEmpty();
        assertThat(diagnose(bare, tagged).problems).singleElement().asString().contains("none on n1; 4034 on n2");
    }

    @Test
    void crayMpichNeedsItsFileAndTheFirstNodesAddressEverywhere() {
        Map<String, String> served = Map.of(MachineFacts.APINFO, "332 bytes", MachineFacts.FIRST_NODE, "10.0.0.1");
        assertThat(diagnose(served, served).problems).isEmpty();
        assertThat(diagnose(served, Map.of()).problems)
                .singleElement()
                .asString()
                .contains("libpals was not found on n2");
        assertThat(diagnose(
                                served,
                                Map.of(MachineFacts.APINFO, "332 bytes", MachineFacts.FIRST_NODE, MachineFacts.NONE))
                        .problems)
                .singleElement()
                .asString()
                .contains("n1 does not resolve on n2");
    }

    @Test
    void factsAreReadAfterAWrappersChatterButNotWhenCutShort() {
        var facts = new MachineFacts(Map.of("os", "a \"b\""), Map.of("libx.so", "none"));
        var out = new ByteArrayOutputStream();
        Json.write(out, facts::write);
        String json = out.toString(UTF_8);
        assertThat(MachineFacts.parse("Welcome {\n" + json)).contains(facts);
        for (int length = 0; length < json.length() - 2; length++) {
            assertThat(MachineFacts.parse(json.substring(0, length))).isEmpty();
        }
    }
}
