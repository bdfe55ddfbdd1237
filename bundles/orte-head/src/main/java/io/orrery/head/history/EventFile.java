package io.orrery.head.history;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.orrery.support.Ranges;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Lines that start with a rising sequence, in a file of bounded size. Every method may block. Safe from any thread. */
public final class EventFile implements Closeable {
    /** How every line starts. */
    static final String START = "{\"sequence\":";

    private static final int CHUNK_BYTES = 1 << 16;

    /** A reader's place. */
    final class Cursor {
        private long since;
        private long offset = -1;
        private int generationOfOffset;

        Cursor(long since) {
            this.since = since;
        }

        /** Returns some more lines; none at the end. */
        List<String> next() throws IOException {
            synchronized (EventFile.this) {
                if (offset < 0 || generationOfOffset != generation) {
                    offset = offsetAfter(since);
                    generationOfOffset = generation;
                }
                byte[] bytes = wholeLinesAt(offset);
                offset += bytes.length;
                List<String> lines = new String(bytes, US_ASCII)
                        .lines()
                        .filter(line -> sequenceOf(line) > since)
                        .toList();
                since = lines.isEmpty() ? since : sequenceOf(lines.get(lines.size() - 1));
                return lines.isEmpty() && bytes.length > 0 ? next() : lines;
            }
        }
    }

    /** Unlike a channel, it is not closed when a thread that reads it is interrupted. */
    private final RandomAccessFile file;

    private final long maxBytes;
    private long length;
    /** Counts how often the file has been full, and has started again. */
    private int generation;

    private long lastSequence;

    private EventFile(Path path, long maxBytes) throws IOException {
        this.maxBytes = maxBytes;

        file = new RandomAccessFile(path.toFile(), "rw");
    }

    /** Returns one that has no name, and so leaves nothing behind. */
    public static EventFile temporary(Path directory, long maxBytes) throws IOException {
        Path path = Files.createTempFile(directory, "orrery-events", "");
        try {
            return new EventFile(path, maxBytes);
        } finally {
            Files.delete(path);
        }
    }

    /** @param resume whether to go on from what it holds */
    public static EventFile at(Path path, boolean resume, long maxBytes) throws IOException {
        Files.newByteChannel(
                        path,
                        Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))
                .close();
        var events = new EventFile(path, maxBytes);
        if (resume) {
            events.findLastLine();
        }
        events.file.setLength(events.length);
        return events;
    }

    private synchronized void findLastLine() throws IOException {
        long end = file.length();
        for (long back = CHUNK_BYTES; lastSequence == 0 && back < 2 * end + CHUNK_BYTES; back *= 2) {
            long start = Math.max(0, end - back);
            byte[] tail = read(start, (int) Math.min(end - start, 1 << 28));
            String text = new String(tail, US_ASCII);
            int whole = text.lastIndexOf('\n') + 1;
            lastSequence = text.substring(0, whole)
                    .lines()
                    .mapToLong(EventFile::sequenceOf)
                    .max()
                    .orElse(0);
            length = lastSequence == 0 ? 0 : start + whole;
        }
    }

    synchronized long lastSequence() {
        return lastSequence;
    }

    /** Returns 0 for what is not an event, as a crash of the machine may leave. */
    private static long sequenceOf(String line) {
        int comma = line.indexOf(',');
        String digits =
                line.startsWith(START) && line.endsWith("}") && comma > 0 ? line.substring(START.length(), comma) : "";
        return Ranges.isNumber(digits, 18) ? Long.parseLong(digits) : 0;
    }

    /** Numbers the events and adds them, all or none. Each is the text of a JSON object. */
    synchronized void append(List<String> events) throws IOException {
        var lines = new StringBuilder();
        for (String event : events) {
            lines.append(START)
                    .append(++lastSequence)
                    .append(',')
                    .append(event, 1, event.length())
                    .append('\n');
        }
        if (length + lines.length() > maxBytes) {
            length = 0;
            generation++;
            file.setLength(0);
        }
        try {
            file.seek(length);
            file.write(lines.toString().getBytes(US_ASCII));
            length += lines.length();
        } catch (IOException e) {
            file.setLength(length);
            throw e;
        }
    }

    /** Returns the start of a line that is at most a chunk before the first one wanted. */
    private long offsetAfter(long since) throws IOException {
        long low = 0;
        for (long high = since <= 0 ? 0 : length; high - low > CHUNK_BYTES; ) {
            long middle = (low + high) / 2;
            List<String> lines =
                    new String(wholeLinesAt(middle), US_ASCII).lines().limit(2).toList();
            long sequence = lines.size() < 2 ? 0 : sequenceOf(lines.get(1));
            if (sequence > 0 && sequence <= since) {
                low = middle + lines.get(0).length() + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private byte[] wholeLinesAt(long offset) throws IOException {
        for (long wanted = CHUNK_BYTES; ; wanted *= 2) {
            byte[] bytes = read(offset, (int) Math.min(wanted, length - offset));
            int end = bytes.length;
            while (end > 0 && bytes[end - 1] != '\n') {
                end--;
            }
            if (end > 0 || offset + bytes.length == length) {
                return Arrays.copyOf(bytes, end);
            }
        }
    }

    private byte[] read(long offset, int count) throws IOException {
        byte[] bytes = new byte[count];
        file.seek(offset);
        file.readFully(bytes);
        return bytes;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
