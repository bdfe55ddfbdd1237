package io.orrery.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class NodeVariablesTest {
    @Test
    void whatDescribesAHostComesFromThatHost() {
        var launcher =
                Map.of("A", "1", "HOME", "/mine", "HOSTNAME", "login", "SSH_TTY", "t", "CUDA_VISIBLE_DEVICES", "0");
        var own = Map.of("A", "2", "HOME", "/theirs", "CUDA_VISIBLE_DEVICES", "1,2");
        assertThat(NodeVariables.forThisNode(launcher, own, "n1", false))
                .isEqualTo(Map.of("A", "1", "HOME", "/mine", "HOSTNAME", "n1", "CUDA_VISIBLE_DEVICES", "1,2"));
        assertThat(NodeVariables.forThisNode(launcher, own, "n1", true)).containsEntry("HOME", "/theirs");
    }
}
