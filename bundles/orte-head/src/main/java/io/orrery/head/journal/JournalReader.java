package io.orrery.head.journal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.support.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Reads a journal from its start, and passes each job on as soon as its end has been read. */
public final class JournalReader {
    /** Takes a journal's jobs. */
    public interface Receiver {
        /** They come in the order of their ending. */
        void onEnded(StoredJob job, Ending ending);

        /** They come last, by id. */
        void onUnfinished(StoredJob job);
    }

    /**
     * What a writer needs in order to go on.
     *
     * @param length of the whole lines; whatever follows was cut short
     * @param endsInNewline false if an editor has taken the last one off
     */
    record Tail(long length, boolean endsInNewline, Map<String, String> environment) {}

    /** A million tasks' records are too many to build a tree for each. */
    private static final byte[] SUCCESS = (Lines.START + Lines.VERSION + ",\"record\":\"" + Records.TASK_SUCCEEDED
                    + "\",\"job\":")
            .getBytes(US_ASCII);

    private static final int TASK_FIELD = ",\"task\":".length();
    private static final int MAX_LINE_BYTES = 1 << 30;

    private final String name;
    private final Receiver receiver;
    private final Consumer<String> warnings;
    private final SortedMap<Integer, StoredJob> unfinished = new TreeMap<>();
    private final BitSet submitted = new BitSet();
    private Map<String, String> environment = Map.of();
    private byte[] line = new byte[4096];
    private int length;
    private long number = 1;

    JournalReader(String name, Receiver receiver, Consumer<String> warnings) {
        this.name = name;
        this.receiver = receiver;
        this.warnings = warnings;
    }

    /** @throws ProblemException if it is damaged */
    Tail read(InputStream in) throws IOException {
        byte[] chunk = new byte[1 << 16];
        long total = 0;
        for (int count = in.read(chunk); count > 0; total += count, count = in.read(chunk)) {
            int start = 0;
            for (int at = 0; at < count; at++) {
                if (chunk[at] == '\n') {
                    add(chunk, start, at);
                    applyLine();
                    length = 0;
                    number++;
                    start = at + 1;
                }
            }
            add(chunk, start, count);
        }
        int rest = length;
        boolean isCut = rest > 0 && !Lines.isIntact(line, trimmedLength()) && looksCut();
        if (isCut) {
            warnings.accept("dropped line " + number + " of the journal " + name + ": it was cut short");
        } else {
            applyLine();
        }
        unfinished.values().forEach(receiver::onUnfinished);
        return new Tail(isCut ? total - rest : total, isCut || rest == 0, environment);
    }

    private void add(byte[] chunk, int from, int to) {
        if (length + to - from > line.length) {
            if (length > MAX_LINE_BYTES / 2 || !looksCut()) {
                throw damaged("it is not a record of a journal");
            }
            line = Arrays.copyOf(line, 2 * (length + to - from));
        }
        System.arraycopy(chunk, from, line, length, to - from);
        length += to - from;
    }

    /** Some other file that was named by mistake must not lose its last line. A crash of the machine can leave zeros. */
    private boolean looksCut() {
        String start = new String(line, 0, Math.min(length, Lines.START.length()), US_ASCII);
        return Lines.START.startsWith(start.replaceAll("\\x00+$", ""));
    }

    private int trimmedLength() {
        int end = length;
        while (end > 0 && (line[end - 1] == '\r' || line[end - 1] == ' ' || line[end - 1] == '\t')) {
            end--;
        }
        return end;
    }

    private void applyLine() {
        int end = trimmedLength();
        if (end == 0) {
            return;
        }
        try {
            boolean intact = Lines.isIntact(line, end);
            if (intact && Arrays.equals(line, 0, Math.min(end, SUCCESS.length), SUCCESS, 0, SUCCESS.length)) {
                int comma = SUCCESS.length;
                while (line[comma] != ',') {
                    comma++;
                }
                unfinished(numberAt(SUCCESS.length)).onTaskEnded(numberAt(comma + TASK_FIELD));
                return;
            }
            JsonObject record = JsonObject.parse(new String(line, 0, end, UTF_8));
            requireKnownVersion(record.integer("version"));
            if (!intact) {
                throw new IllegalArgumentException("its checksum is wrong");
            }
            apply(record);
        } catch (IllegalArgumentException | DateTimeParseException e) {
            throw damaged(String.valueOf(e.getMessage()));
        }
    }

    private int numberAt(int start) {
        int value = 0;
        for (int at = start; line[at] >= '0' && line[at] <= '9'; at++) {
            value = 10 * value + line[at] - '0';
        }
        return value;
    }

    private void requireKnownVersion(int version) {
        if (version != Lines.VERSION) {
            throw new ProblemException(
                    Headline.CANNOT_READ_JOURNAL.with(name),
                    "line " + number + " has version " + version + ", and this release reads version " + Lines.VERSION,
                    "use the release that wrote it");
        }
    }

    private void apply(JsonObject record) {
        int id = record.integer("job");
        String kind = record.text(Records.KIND);
        switch (kind) {
            case Records.SUBMITTED -> {
                if (id < 1 || submitted.get(id)) {
                    throw new IllegalArgumentException("job " + id + " was submitted before");
                }
                submitted.set(id);
                environment = Records.readEnvironment(record, environment);
                unfinished.put(id, new StoredJob(record, environment));
            }
            case Records.HELD, Records.RELEASED -> unfinished(id).onHeld(kind.equals(Records.HELD));
            case Records.RETRYING ->
                unfinished(id)
                        .onRetrying(
                                record.has("task") ? OptionalInt.of(record.integer("task")) : OptionalInt.empty(),
                                record.integer("attempt"));
            case Records.TASK_SUCCEEDED -> unfinished(id).onTaskEnded(record.integer("task"));
            case Records.TASK_FAILED -> unfinished(id).onTaskFailed(Records.readFailure(record));
            case Records.ENDED -> {
                receiver.onEnded(unfinished(id), Records.readEnding(record));
                unfinished.remove(id);
            }
            default -> throw new IllegalArgumentException("'" + kind + "' is no kind of record");
        }
    }

    private StoredJob unfinished(int id) {
        StoredJob job = unfinished.get(id);
        if (job == null) {
            throw new IllegalArgumentException(
                    "job " + id + (id > 0 && submitted.get(id) ? " has ended before" : " was not submitted"));
        }
        return job;
    }

    private ProblemException damaged(String fault) {
        return new ProblemException(
                Headline.CANNOT_READ_JOURNAL.with(name),
                "line " + number + " is damaged: " + fault,
                "restore the file, or go on from a copy of the lines before that one; it has been left as it is");
    }
}
