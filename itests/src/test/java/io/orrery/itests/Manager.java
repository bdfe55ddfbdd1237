package io.orrery.itests;

import io.orrery.api.Dvm;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.api.Program;
import io.orrery.launcher.Standalone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** {@code Manager} submits a detached job, one that needs its streams, and a repeat of the first with streams. It then waits to be killed. */
public final class Manager {
    private Manager() {}

    static JobSpec.Builder lasting(Path directory) {
        return JobSpec.builder()
                .program(Program.of("sh", "-c", "echo started; until [ -e go ]; do sleep 0.01; done; echo finished")
                        .withRanks(1))
                .directory(directory)
                .key("lasting")
                .outputFile("lasting.out");
    }

    public static void main(String[] arguments) throws IOException {
        Dvm dvm = Standalone.start().connect("");
        var output = new Output.Merged(System.out, System.err, false);
        dvm.submit(lasting(Path.of("")).build());
        dvm.submit(lasting(Path.of("")).output(output).build());
        Job attached = dvm.submit(JobSpec.builder()
                .program(Program.of("sh", "-c", arguments[0]).withRanks(1))
                .output(output)
                .build());
        dvm.submit(JobSpec.builder()
                .program(Program.of("true").withRanks(1))
                .held(true)
                .output(output)
                .build());
        Files.createFile(Path.of("submitted"));
        attached.result().join();
    }
}
