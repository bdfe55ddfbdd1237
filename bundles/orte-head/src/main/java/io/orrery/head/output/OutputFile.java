package io.orrery.head.output;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The file that takes one run's output and Orrery's words about it. It is made at its first byte. Every method may block. */
public final class OutputFile extends OutputStream {
    private final JobFiles files;
    private final Path path;
    private volatile boolean mayBeStale;
    private volatile @Nullable OutputStream out;

    /** @param mayBeStale whether a file of this name would be another job's */
    public OutputFile(JobFiles files, Path path, boolean mayBeStale) {
        this.files = files;
        this.path = path;
        this.mayBeStale = mayBeStale;
    }

    /**
     * Makes way for a job's output before the job is accepted.
     *
     * @param shared whether all its runs write to this very file
     * @throws ProblemException if the file could not be written
     */
    public static void prepare(Path path, boolean shared) {
        Path existing = path;
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        boolean isThere = existing.equals(path);
        Path needed = isThere && isPlainFile(path) ? requireNonNull(path.getParent()) : existing;
        String fault = isThere == Files.isDirectory(existing)
                ? RawText.of(existing) + (isThere ? " is a directory" : " is not a directory")
                : Files.isWritable(needed) ? "" : RawText.of(needed) + " is not writable";
        try {
            if (fault.isEmpty() && shared) {
                setAside(path);
            }
        } catch (IOException e) {
            fault = "cannot rename " + RawText.of(path) + ": " + Reasons.of(e);
        }
        if (!fault.isEmpty()) {
            throw new ProblemException(Headline.CANNOT_KEEP_OUTPUT.text(), fault, "name another file with --output");
        }
    }

    private static boolean isPlainFile(Path path) {
        // With NOFOLLOW_LINKS, the JDK would throw inside for each file that is missing, which is nearly all.
        return Files.isRegularFile(path) && !Files.isSymbolicLink(path);
    }

    /** A link, a device or a FIFO is there to be written to, and stays. */
    private static void setAside(Path path) throws IOException {
        for (int number = 1; isPlainFile(path); number++) {
            try {
                Files.move(path, RawText.resolve(path, RawText.of(path) + "." + number));
                return;
            } catch (FileAlreadyExistsException | NoSuchFileException taken) {
                // An earlier campaign has that name, or another job has just moved the file.
            }
        }
    }

    /** Renames what an earlier campaign has left under this name, even if this run prints nothing. */
    public synchronized void claim() throws IOException {
        if (mayBeStale) {
            try {
                setAside(path);
            } finally {
                mayBeStale = false;
            }
        }
    }

    /** Returns whether it has been claimed and is not open. This alone does not block. */
    public boolean isAtRest() {
        return !mayBeStale && out == null;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value});
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        OutputStream open = out;
        if (open == null) {
            claim();
            try {
                open = files.append(path);
                out = open;
            } catch (IOException e) {
                throw new ProblemException(Headline.CANNOT_WRITE.with(RawText.of(path)), Reasons.of(e), "");
            }
        }
        open.write(bytes, offset, length);
    }

    /** A later write opens it again. */
    @Override
    public synchronized void close() throws IOException {
        OutputStream open = out;
        out = null;
        if (open != null) {
            open.close();
        }
    }
}
