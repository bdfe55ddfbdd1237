package io.orrery.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Dvm;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The contract, for a machine that {@code orrery dvm start} has started. */
class ConnectedDvmIT extends DvmContract {
    @Override
    Dvm start(String name, Map<String, String> parameters) throws Exception {
        var command = new ArrayList<>(
                List.of(ShellTest.DISTRIBUTION + "/bin/orrery", "dvm", "start", "--host", "localhost:4"));
        parameters.forEach((variable, value) -> command.addAll(List.of("--mca", variable, value)));
        var builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("ORRERY_DVM", name);
        Process starter = builder.start();
        String said = new String(starter.getInputStream().readAllBytes(), UTF_8);
        assertThat(starter.waitFor()).as(said).isZero();
        return orrery.connect(name);
    }
}
