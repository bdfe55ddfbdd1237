package io.orrery.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RedactorTest {
    @Test
    void valuesGoWhateverTheirNamesAndSoDoThePiecesThatACommandSplitsOff() {
        var redactor = new Redactor(Map.of(
                "DB_PASSWORD",
                "pw12",
                "SLURM_JWT",
                "abc.def.ghi",
                "INNOCENT",
                "correct horse",
                "URL",
                "https://me:s3cr3tvalue@host/x",
                "ORRERY_MCA_plm_rsh_agent",
                "sshpass -p opensesame ssh"));
        assertThat(redactor.hide("pw12, abc.def.ghi, correct horse, s3cr3tvalue; ran sshpass '-p' 'opensesame'"))
                .isEqualTo(
                        "${DB_PASSWORD}, ${SLURM_JWT}, ${INNOCENT}, ${URL}; ran sshpass '-p' '${ORRERY_MCA_plm_rsh_agent}'");
    }

    @Test
    void whatDescribesTheMachineStays() {
        var redactor = new Redactor(Map.of(
                "HOME",
                "/home/someone",
                "SLURM_JOB_NODELIST",
                "nid000001",
                "CRAY_PMI_PREFIX",
                "/opt/cray/pe/pmi/6.1.15",
                "DEBUG",
                "1",
                "ORRERY_MCA_wireup",
                "native,pmi"));
        String text = "/home/someone on nid000001: 1 of native,pmi in /opt/cray/pe/pmi/6.1.15/lib";
        assertThat(redactor.hide(text)).isEqualTo(text);
    }

    @Test
    void noTokenSurvivesAnyText() {
        var random = new Random(1);
        for (int run = 0; run < 300; run++) {
            String token = new BigInteger(200, random).toString(36).substring(0, 8 + random.nextInt(25));
            String longer = "x" + token + "tail";
            String text = "a" + longer + token + "\n'" + token;
            assertThat(new Redactor(Map.of("A", token, "B", longer)).hide(text)).isEqualTo("a${B}${A}\n'${A}");
        }
    }
}
