package io.orrery.head.output;

import static java.util.Objects.requireNonNull;

import io.orrery.api.JobSpec;
import io.orrery.base.RawText;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * Creates files as the job's owner would: from the job's directory, and with the job's umask.
 *
 * @param umask negative for this process's
 */
public record JobFiles(Path directory, int umask) {
    public static JobFiles of(JobSpec job) {
        return new JobFiles(job.directory(), job.umask().orElse(-1));
    }

    public Path resolve(String name) {
        return RawText.resolve(directory, name);
    }

    /** Creates or empties a file, and opens it. */
    public OutputStream create(Path file) throws IOException {
        createIfMissing(file);
        return Files.newOutputStream(file);
    }

    /** Opens a file to add to it, and creates it and its directory if need be. Several jobs may do so at once. */
    OutputStream append(Path file) throws IOException {
        try {
            createDirectories(requireNonNull(file.getParent()));
            createIfMissing(file);
        } catch (FileAlreadyExistsException sooner) {
            // Another task has made it.
        }
        return Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    private void createIfMissing(Path file) throws IOException {
        if (umask >= 0 && Files.notExists(file, LinkOption.NOFOLLOW_LINKS)) {
            Files.setAttribute(Files.createFile(file, ownerOnly("rw-------")), "unix:mode", 0666 & ~umask);
        }
    }

    void createDirectories(Path path) throws IOException {
        if (umask >= 0 && !Files.exists(path)) {
            createDirectories(requireNonNull(path.getParent()));
            Files.setAttribute(Files.createDirectories(path, ownerOnly("rwx------")), "unix:mode", 0777 & ~umask);
        }
        Files.createDirectories(path.toFile().isDirectory() ? path.toRealPath() : path);
    }

    private static FileAttribute<?> ownerOnly(String permissions) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
    }
}
