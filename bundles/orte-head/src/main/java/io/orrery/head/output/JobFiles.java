package io.orrery.head.output;

import static java.util.Objects.requireNonNull;

import io.orrery.api.JobSpec;
import io.orrery.base.RawText;
import io.orrery.support.Umask;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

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
        new Umask(umask).createIfMissing(file);
        return Files.newOutputStream(file);
    }

    /** Opens a file to add to it, and creates it and its directory if need be. Several jobs may do so at once. */
    OutputStream append(Path file) throws IOException {
        try {
            createDirectories(requireNonNull(file.getParent()));
            new Umask(umask).createIfMissing(file);
        } catch (FileAlreadyExistsException sooner) {
            // Another task has made it.
        }
        return Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    void createDirectories(Path path) throws IOException {
        new Umask(umask).createDirectories(path);
    }
}
