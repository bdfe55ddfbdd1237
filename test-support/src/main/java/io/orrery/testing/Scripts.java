package io.orrery.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Writes programs for a test to put on a PATH. */
public final class Scripts {
    private Scripts() {}

    public static Path write(Path file, String shellCommands) throws IOException {
        Files.writeString(file, "#!/bin/sh\n" + shellCommands + "\n");
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }
}
