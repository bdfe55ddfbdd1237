package io.orrery.wireup.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Output;
import io.orrery.wireup.pmix.server.Info;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class LogsTest {
    private static String topicOf(String text, String host) {
        return Logs.read(Info.string("pmix.log.stderr", text), host)
                .orElseThrow()
                .topic();
    }

    @Test
    void helpThatDiffersInHostAndNumbersHasOneTopic() {
        String help = "-".repeat(74) + "\nNo device on %s for pid %d.\n";

        assertThat(topicOf(help.formatted("login", 17), "login.example"))
                .isNotEmpty()
                .isEqualTo(topicOf(help.formatted("gpu2", 4711), "gpu2"))
                .isNotEqualTo(topicOf(help.replace("device", "memory").formatted("gpu2", 4711), "gpu2"));
    }

    @Test
    void aProgramsOwnTextIsNeverCounted() {
        assertThat(topicOf("step 3 is done\n", "n1")).isEmpty();
    }

    @Test
    void readsOpenMpi4sPackedHelp() {
        byte[] packed =
                "\0\0\0\1\0\0\0\5file\0\0\0\0\1\0\0\0\6topic\0\0\0\0\1\1\0\0\0\1\0\0\0\6text\n\0".getBytes(ISO_8859_1);

        assertThat(Logs.read(Info.bytes("pmix.log.msg", packed), "n1"))
                .contains(new Logs.Text(Output.Channel.STDERR, "file / topic", "text\n"));
        assertThat(Logs.read(Info.bytes("pmix.log.msg", Arrays.copyOf(packed, 20)), "n1"))
                .isEmpty();
    }
}
