package io.orrery.head.journal;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Opens the journals of one process's virtual machines. Safe from any thread. */
public final class JournalFiles {
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rw-------");

    /** Closing any descriptor of a file drops the process's lock on it, so one that is in use here must not even be opened. */
    private final Set<Object> inUse = ConcurrentHashMap.newKeySet();

    /**
     * Locks a journal, passes its jobs to the receiver, and gets ready to add to it. It creates one that is missing.
     *
     * @throws ProblemException if it is damaged or in use. The file is then as it was.
     */
    public Journal open(Path path, JournalReader.Receiver receiver, Consumer<String> warnings) {
        String name = RawText.of(path);
        try {
            if (Files.notExists(path)) {
                create(path);
            }
            var attributes = Files.readAttributes(path, BasicFileAttributes.class);
            if (!attributes.isRegularFile()) {
                throw new IOException("it is not a plain file");
            }
            var file = new LockedFile(path, attributes.fileKey());
            try {
                JournalReader.Tail tail =
                        new JournalReader(name, receiver, warnings).read(Channels.newInputStream(file.channel));
                file.goOnFrom(tail);
                Files.setPosixFilePermissions(path, OWNER_ONLY);
                var writer = new JournalWriter(name, file, tail.environment(), warnings);
                writer.start();
                return new Journal(writer);
            } catch (IOException | RuntimeException e) {
                file.close();
                throw e;
            }
        } catch (IOException e) {
            throw new ProblemException(
                    Headline.CANNOT_READ_JOURNAL.with(name), Reasons.of(e), "check the path and its permissions");
        }
    }

    private static void create(Path path) throws IOException {
        Files.newByteChannel(
                        path,
                        Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                        PosixFilePermissions.asFileAttribute(OWNER_ONLY))
                .close();
        try (FileChannel directory = FileChannel.open(requireNonNull(path.getParent()))) {
            directory.force(true);
        }
    }

    private final class LockedFile implements JournalWriter.Disk {
        final FileChannel channel;
        private final Object identity;
        private long length;
        /** Part of a failed write may be left behind the last whole line. */
        private boolean ragged;

        LockedFile(Path path, Object identity) throws IOException {
            this.identity = identity;
            if (!inUse.add(identity)) {
                throw busy(path);
            }
            try {
                channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
            } catch (IOException e) {
                inUse.remove(identity);
                throw e;
            }
            try {
                if (channel.tryLock() == null) {
                    throw busy(path);
                }
            } catch (IOException | RuntimeException e) {
                close();
                throw e instanceof IOException
                        ? new ProblemException(
                                Headline.CANNOT_LOCK_JOURNAL.with(RawText.of(path)),
                                Reasons.of(e),
                                "keep it on a file system that has locks")
                        : busy(path);
            }
        }

        private static ProblemException busy(Path path) {
            return new ProblemException(
                    Headline.JOURNAL_IN_USE.with(RawText.of(path)),
                    "another DVM has it open",
                    "stop that one, or name another file");
        }

        void goOnFrom(JournalReader.Tail tail) throws IOException {
            length = tail.length();
            channel.truncate(length);
            if (!tail.endsInNewline()) {
                append(new byte[] {'\n'}, true);
            }
        }

        @Override
        public void append(byte[] lines, boolean sync) throws IOException {
            dropRaggedEnd();
            ragged = true;
            try {
                for (ByteBuffer rest = ByteBuffer.wrap(lines); rest.hasRemaining(); ) {
                    channel.write(rest, length + rest.position());
                }
                if (sync) {
                    channel.force(false);
                }
                length += lines.length;
                ragged = false;
            } finally {
                dropRaggedEnd();
            }
        }

        private void dropRaggedEnd() throws IOException {
            if (ragged) {
                channel.truncate(length);
                ragged = false;
            }
        }

        @Override
        public void close() throws IOException {
            try {
                channel.close();
            } finally {
                inUse.remove(identity);
            }
        }
    }
}
