package io.orrery.support;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * Creates files and directories with another process's umask. A DVM has one of its own, and works for many clients.
 *
 * @param mask negative for this process's
 */
public record Umask(int mask) {
    /** Call it before a file is opened. With this process's mask it leaves the creation to that. */
    public void createIfMissing(Path file) throws IOException {
        if (mask >= 0 && Files.notExists(file, LinkOption.NOFOLLOW_LINKS)) {
            Files.setAttribute(Files.createFile(file, ownerOnly("rw-------")), "unix:mode", 0666 & ~mask);
        }
    }

    public void createDirectories(Path path) throws IOException {
        if (mask >= 0 && !Files.exists(path)) {
            createDirectories(requireNonNull(path.getParent()));
            Files.setAttribute(Files.createDirectories(path, ownerOnly("rwx------")), "unix:mode", 0777 & ~mask);
        }
        Files.createDirectories(path.toFile().isDirectory() ? path.toRealPath() : path);
    }

    private static FileAttribute<?> ownerOnly(String permissions) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
    }
}
