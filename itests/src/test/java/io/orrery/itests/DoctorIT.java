package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code orrery doctor} on sites that work, and on sites that are broken in one way each. */
class DoctorIT extends ClusterTest {
    @Test
    void aWorkingAllocationHasNothingToFix() throws Exception {
        JsonNode report = sh("salloc -Q -N2 orrery doctor --json --mca wireup_pals_enable 1")
                .json();
        assertThat(report.get("problems")).isEmpty();
        assertThat(report.get("system").get("glibc").asText()).matches("2\\.\\d+");
        assertThat(report.get("libraries").get("libpmix.so.2").asText()).startsWith("/");
        assertThat(report.get("nodes").findValuesAsText("host")).containsExactly("n1", "n2");
        assertThat(report.get("wireup").findValuesAsText("outcome"))
                .containsExactly("passed", "passed", "passed", "passed");
        assertThat(report.get("frameworks").findValuesAsText("declined"))
                .anyMatch(reason -> reason.contains("not a Cray node"));
        assertThat(report.get("clocks").findValuesAsText("phase"))
                .contains("start the daemons", "launch: start the ranks", "wire up through pmi");
    }

    @Test
    void oneMachineIsCheckedWithTwoRanks() throws Exception {
        assertThat(sh("orrery doctor --mca wireup ^pmix,native").ok())
                .containsSubsequence(
                        "System\n", "Libraries\n", "Components\n", "Launch on each node\n", "Wire-up\n", "Clocks\n")
                .containsPattern("pmi +passed +2 ranks")
                .containsPattern("pmix +skipped +left out")
                .containsPattern("pals +skipped +libpals")
                .endsWith("What to fix\n  Nothing.\n");
    }

    @Test
    void aLaunchThatFailsIsQuotedWithoutTheEnvironmentsSecrets() throws Exception {
        write("agent", "#!/bin/sh\necho \"refused: $HF_TOKEN $PLAIN $*\" >&2; exit 255\n");
        String doctor =
                "chmod +x agent; HF_TOKEN=hf_abc123 PLAIN=quite-secret ORRERY_MCA_plm_rsh_args='-o Key=opensesame'"
                        + " orrery doctor --host n1 --mca plm_rsh_agent $PWD/agent";
        for (String format : List.of("", " --json")) {
            Result result = sh(doctor + format);
            assertThat(result.status()).isOne();
            assertThat(result.out() + result.err())
                    .contains("cannot start a daemon on n1", "refused: ${HF_TOKEN} ${PLAIN}")
                    .doesNotContain("hf_abc123", "quite-secret", "opensesame");
        }
    }

    @Test
    void nodesWithDifferentVnisAreSomethingToFix() throws Exception {
        Result result = sh("SLINGSHOT_VNIS=4034 orrery doctor --host localhost,n1 --mca wireup native");
        assertThat(result.out()).containsSubsequence("What to fix", "4034 on localhost; none on n1", "try:");
        assertThat(result.status()).isOne();
    }

    @Test
    void aStepThatHangsIsGivenUpAndTheReportStillComes() throws Exception {
        Result result = sh("mkfifo hosts; orrery doctor --timeout 2 --hostfile hosts");
        assertThat(result.out()).containsSubsequence("Components", "What to fix", "'start the daemons' hangs");
        assertThat(result.status()).isOne();
    }
}
