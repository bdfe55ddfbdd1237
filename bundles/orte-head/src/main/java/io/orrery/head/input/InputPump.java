package io.orrery.head.input;

import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.loop.EventLoop;
import io.orrery.support.Reasons;
import io.orrery.support.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a job's input on a thread of its own, no further ahead than the slowest node has taken. From a file, a lone
 * reader uses up only what it has read, so the rest is there for the next command, as in a shell's read loop.
 */
public final class InputPump {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int WINDOW_BYTES = 256 * 1024;

    /** Waits for a descriptor without a thread. */
    public interface Readiness {
        /** As {@link EventLoop#onceReadable}. */
        Runnable onceReadable(int fd, Runnable task);
    }

    private final InputStream in;
    private final boolean loneReader;
    private final Consumer<String> warnings;
    private Runnable stopWaiting = () -> {};

    /** The input, if it is read without moving its offset. */
    private @Nullable DescriptorInput peeked;

    /** For each node that still takes input, how much it has been sent and has not taken. */
    private final Map<Integer, Long> untaken = new HashMap<>();

    /** @param loneReader whether only one rank gets it */
    public InputPump(InputStream in, boolean loneReader, Consumer<String> warnings) {
        this.in = in;
        this.loneReader = loneReader;
        this.warnings = warnings;
    }

    /** Returns false for /dev/null. */
    public boolean mayHaveData() {
        return !(in instanceof DescriptorInput descriptor && descriptor.isEmpty());
    }

    /** Returns the input if a rank on this machine can read it itself, and the pump need not be started. */
    public Optional<DescriptorInput> toLend() {
        return loneReader && in instanceof DescriptorInput descriptor && descriptor.suitsAChild()
                ? Optional.of(descriptor)
                : Optional.empty();
    }

    /**
     * Call it on the loop. A descriptor gets no thread while it is idle, as most jobs' input is.
     *
     * @param toNodes gets each piece, and an empty one at the end, on the pump's thread
     */
    public synchronized void start(Collection<Integer> nodes, Readiness loop, Consumer<byte[]> toNodes) {
        for (int node : nodes) {
            untaken.put(node, 0L);
        }
        Runnable read = () -> Workers.daemon("orrery-input", () -> run(toNodes)).start();
        if (in instanceof DescriptorInput descriptor) {
            stopWaiting = loop.onceReadable(descriptor.duplicate(), read);
        } else {
            read.run();
        }
    }

    public synchronized void taken(int node, int count) {
        untaken.computeIfPresent(node, (key, sent) -> sent - count);
        notifyAll();
    }

    /** @param read how much of it a lone reader has read */
    public synchronized void closed(int node, long read) {
        if (peeked != null && read > 0) {
            peeked.advance(read);
        }
        untaken.remove(node);
        notifyAll();
    }

    /** Stops reading, on the loop, and closes the stream in the pool. */
    public synchronized void close(Executor pool) {
        stopWaiting.run();
        untaken.clear();
        notifyAll();
        closeIn(pool, in, warnings);
    }

    /** Closes a job's input in the pool, since that may block. */
    public static void closeIn(Executor pool, InputStream in, Consumer<String> warnings) {
        pool.execute(() -> {
            try {
                in.close();
            } catch (IOException | RuntimeException e) {
                warnings.accept("cannot close the job's input: " + Reasons.of(e));
            }
        });
    }

    private void run(Consumer<byte[]> toNodes) {
        byte[] buffer = new byte[CHUNK_BYTES];
        try {
            long offset = loneReader && in instanceof DescriptorInput descriptor ? descriptor.offset() : -1;
            DescriptorInput file = offset < 0 ? null : (DescriptorInput) in;
            synchronized (this) {
                peeked = file;
            }
            for (int count = 0; count >= 0 && awaitRoom(); offset += count) {
                count = file == null ? in.read(buffer) : file.readAt(offset, buffer);
                if (count > 0) {
                    sent(count);
                    toNodes.accept(Arrays.copyOf(buffer, count));
                }
            }
        } catch (Throwable e) {
            if (isWanted()) {
                warnings.accept("the job's input ends here: " + Reasons.of(e));
            }
        }
        toNodes.accept(new byte[0]);
    }

    private synchronized boolean isWanted() {
        return !untaken.isEmpty();
    }

    private synchronized void sent(int count) {
        untaken.replaceAll((node, sent) -> sent + count);
    }

    private synchronized boolean awaitRoom() throws InterruptedException {
        while (isWanted() && Collections.max(untaken.values()) >= WINDOW_BYTES) {
            wait();
        }
        return isWanted();
    }
}
