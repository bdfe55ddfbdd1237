package io.orrery.head.output;

import io.orrery.api.Output;
import io.orrery.support.MemoryBudget;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges the streams of many ranks into one, whole lines at a time. Time is injected, in milliseconds.
 *
 * <p>An unfinished line is held until the merged stream has been quiet for a moment. Then it is shown, and is the
 * <em>open</em> line: its rank continues it freely, and other ranks wait a little for it to end. If it does not, it
 * is cut with a newline.
 */
final class LineMerger {
    static final long QUIET_MILLIS = 200;
    static final long OPEN_LINE_PATIENCE_MILLIS = 1000;
    static final int MAX_LINE_BYTES = 1 << 20;
    private static final long MAX_HELD_BYTES = 128L << 20;

    private final LineFormat format;
    private final OutputBuffer out;
    private final MemoryBudget.Account memory;
    private final LongSupplier clock;
    private final Map<Long, HeldStream> streams = new HashMap<>();
    private final Set<HeldStream> holding = new LinkedHashSet<>();
    private long heldBytes;
    private long accountedBytes;
    private @Nullable HeldStream open;
    private @Nullable HeldStream lastSpeaker;
    private long quietSince;

    /** Whether, and since when, something that is due waits for the open line. */
    private boolean blocked;

    private long blockedSince;

    LineMerger(LineFormat format, OutputBuffer out, MemoryBudget.Account memory, LongSupplier clock) {
        this.memory = memory;
        this.format = format;
        this.out = out;
        this.clock = clock;
    }

    /** Takes a piece of a stream; an empty one is its end. */
    void accept(int rank, Output.Channel channel, byte[] bytes) throws IOException {
        HeldStream stream = streams.computeIfAbsent(
                2L * rank + (channel == Output.Channel.STDOUT ? 0 : 1), key -> new HeldStream(rank, channel));
        int whole = Lines.endOfLast(bytes, bytes.length);
        stream.inspect(bytes, whole);
        stream.ended = bytes.length == 0;
        boolean waits = mustWait(stream);
        int shown = waits ? 0 : stream == open && whole == 0 ? bytes.length : whole;
        if (shown > 0) {
            showHeld(stream, stream.length());
            show(stream, bytes, shown);
        }
        if (shown < bytes.length) {
            stream.hold(bytes, shown);
            holding.add(stream);
            heldBytes += bytes.length - shown;
        }
        if (waits && (whole > 0 || stream.ended)) {
            block();
        } else if (stream.ended) {
            showHeld(stream, stream.length());
        }
        if (stream.length() > MAX_LINE_BYTES || !mayHold()) {
            int lines = Lines.endOfLast(stream.held(), stream.length());
            stream.binary |= lines == 0;
            showHeld(stream, lines > 0 ? lines : stream.length());
        }
        if (blocked && (open == null || open.ended)) {
            release();
        }
        out.flush();
        // One rank that keeps extending one line, as a progress bar does, leaves the stream quiet.
        if (whole > 0 || stream != lastSpeaker) {
            quietSince = clock.getAsLong();
        }
        lastSpeaker = stream;
    }

    /** Brings the account up to date, and returns whether all that is held back fits. */
    private boolean mayHold() {
        if (heldBytes != accountedBytes && heldBytes <= MAX_HELD_BYTES && memory.tryHold(heldBytes - accountedBytes)) {
            accountedBytes = heldBytes;
        }
        return heldBytes == accountedBytes;
    }

    /** Shows what has become due. */
    void tick() throws IOException {
        long now = clock.getAsLong();
        boolean overdue = blocked && now - blockedSince >= OPEN_LINE_PATIENCE_MILLIS;
        if (overdue) {
            release();
        }
        if (now - quietSince >= QUIET_MILLIS) {
            for (HeldStream stream : List.copyOf(holding)) {
                if (stream.isCutByStdio()) {
                    continue;
                }
                if (mustWait(stream) && !overdue) {
                    block();
                } else {
                    showHeld(stream, stream.length());
                }
            }
        }
        out.flush();
    }

    /** Returns whether {@link #tick} may have something to show later. */
    boolean isHolding() {
        for (HeldStream stream : holding) {
            if (blocked || !stream.isCutByStdio()) {
                return true;
            }
        }
        return false;
    }

    /** Shows everything. */
    void finish() throws IOException {
        release();
        for (HeldStream stream : List.copyOf(holding)) {
            showHeld(stream, stream.length());
        }
        if (open != null) {
            format.cut(false, out);
            open = null;
        }
        out.flush();
    }

    private boolean mustWait(HeldStream stream) {
        return open != null && open.rank != stream.rank && !open.ended;
    }

    private void block() {
        if (!blocked) {
            blocked = true;
            blockedSince = clock.getAsLong();
        }
    }

    /** Shows the whole lines, and the ends of streams, that were waiting. */
    private void release() throws IOException {
        blocked = false;
        for (HeldStream stream : List.copyOf(holding)) {
            showHeld(stream, stream.ended ? stream.length() : Lines.endOfLast(stream.held(), stream.length()));
        }
    }

    private void showHeld(HeldStream stream, int count) throws IOException {
        if (count > 0) {
            show(stream, stream.held(), count);
            stream.drop(count);
            heldBytes -= count;
            if (stream.length() == 0) {
                holding.remove(stream);
            }
        }
    }

    private void show(HeldStream stream, byte[] bytes, int count) throws IOException {
        if (open != null && open != stream) {
            // Untagged, a rank's own two streams mix as they would on a terminal.
            format.cut(!format.isVerbatim() || !(open.binary || stream.binary || open.rank == stream.rank), out);
        }
        Lines.write(format, stream.rank, stream.channel, bytes, count, open != stream, out);
        open = bytes[count - 1] == '\n' ? null : stream;
    }
}
