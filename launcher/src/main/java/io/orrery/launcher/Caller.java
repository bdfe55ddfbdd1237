package io.orrery.launcher;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.command.Invocation;
import io.orrery.command.Invoker;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.support.Reasons;
import java.io.ByteArrayOutputStream;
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
    /**
     * The script passes the environment in base 64, since a shell alters it and the JVM needs one of its own. A small
     * one is in this variable, and a large one in the file that the property names.
     */
    private static final String ENVIRONMENT_VARIABLE = "ORRERY_ENVIRON";

    private static final String ENVIRONMENT_FILE = "orrery.environ";

    private Caller() {}

    static Invocation invocation(int argumentCount, Map<String, String> environment, Invoker invoker)
            throws IOException {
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
                environment,
                directory(),
                new DescriptorInput(0),
                out,
                err,
                Descriptors.isTerminal(1),
                invoker);
    }

    /** Call it once: the file may be a pipe. */
    static Map<String, String> environment() {
        String encoded = System.getenv(ENVIRONMENT_VARIABLE);
        String file = System.getProperty(ENVIRONMENT_FILE);
        if (file != null) {
            try (var in = new FileInputStream(file)) {
                var bytes = new ByteArrayOutputStream();
                in.transferTo(bytes);
                encoded = bytes.toString(US_ASCII).strip();
            } catch (IOException e) {
                throw new ProblemException("cannot read the environment", Reasons.of(e), "mount /proc");
            }
        }
        return RawText.environment(RawText.splitAtNul(Base64.getDecoder().decode(encoded == null ? "" : encoded)));
    }

    static Path directory() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/cwd"));
        } catch (IOException e) {
            throw new ProblemException("cannot find the working directory", Reasons.of(e), "mount /proc");
        }
    }
}
