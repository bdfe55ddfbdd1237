package io.orrery.launcher;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.command.Invocation;
import io.orrery.command.Invoker;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.support.Reasons;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** The arguments, environment, directory and streams that {@code bin/orrery} was started with, byte for byte. */
final class Caller {
    /** The script passes the environment in base 64, since a shell alters it and the JVM needs one of its own. */
    private static final String ENVIRONMENT_PART = "ORRERY_ENVIRON_";

    private Caller() {}

    static Invocation invocation(int argumentCount, Invoker invoker) throws IOException {
        List<String> commandLine;
        try (var in = new FileInputStream("/proc/self/cmdline")) {
            commandLine = RawText.splitAtNul(in.readAllBytes());
        }
        var out = new DescriptorOutput(1);
        OutputStream err = Files.isSameFile(Path.of("/proc/self/fd/1"), Path.of("/proc/self/fd/2"))
                ? out
                : new DescriptorOutput(2);
        return new Invocation(
                "",
                commandLine.subList(commandLine.size() - argumentCount, commandLine.size()),
                environment(),
                directory(),
                new DescriptorInput(0),
                out,
                err,
                Descriptors.isTerminal(1),
                invoker);
    }

    static Map<String, String> environment() {
        var encoded = new StringBuilder();
        for (int part = 0; System.getenv(ENVIRONMENT_PART + part) != null; part++) {
            encoded.append(System.getenv(ENVIRONMENT_PART + part));
        }
        return RawText.environment(RawText.splitAtNul(Base64.getDecoder().decode(encoded.toString())));
    }

    static Path directory() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/cwd"));
        } catch (IOException e) {
            throw new ProblemException("cannot find the working directory", Reasons.of(e), "mount /proc");
        }
    }
}
