package io.orrery.linux.loop;

import static io.orrery.linux.libc.Libc.GLIBC;

import io.orrery.linux.libc.Scratch;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.Executor;

/** A stream of bytes on a descriptor that does not block. Confined to its event loop. */
public final class Conduit {
    /** What happens on a conduit. */
    public interface Listener {
        /** Bytes arrived. The array is the listener's to keep. */
        void onData(byte[] bytes);

        /** Asked before each read that the loop makes. No stops the reading until it is turned on again. */
        default boolean wantsData() {
            return true;
        }

        /** The other side is gone, and the conduit has closed itself. */
        default void onEnd() {}

        /** So many of the bytes given to {@link #send} have left the queue. */
        default void onSent(int count) {}
    }

    /** As much as a pipe can be made to hold by a process without privileges. */
    public static final int MAX_DRAINED_BYTES = 1 << 20;

    private final int fd;
    private final Scratch scratch;
    private final ArrayPool arrays;
    private final EventLoop.Watch watch;
    private final Listener listener;
    private final Queue<ByteBuffer> unsent = new ArrayDeque<>();
    private long unsentBytes;
    private int errno;
    private boolean reading;
    private boolean closing;
    private boolean closed;

    /** The conduit now owns the descriptor. It reads nothing before {@link #setReading}. */
    public Conduit(EventLoop loop, int fd, Listener listener) {
        this(loop, fd, listener, Runnable::run);
    }

    /** For a job's stream. What the loop does for it runs through the job's guard. */
    public Conduit(EventLoop loop, int fd, Listener listener, Executor guard) {
        this.fd = fd;
        this.scratch = loop.scratch();
        this.arrays = loop.arrays();
        this.listener = listener;
        this.watch = loop.watch(fd, ready -> guard.execute(() -> onReady(ready)));
    }

    public void setReading(boolean on) {
        reading = on;
        updateInterest();
    }

    /** Queues bytes, and keeps the array. The caller bounds the queue by watching {@link #unsentBytes}. */
    public void send(byte[] bytes) {
        if (!closed && !closing && bytes.length > 0) {
            unsent.add(ByteBuffer.wrap(bytes));
            unsentBytes += bytes.length;
            if (unsent.size() == 1) {
                flush();
            }
        }
    }

    /** As {@link #send}, for a buffer that the caller uses again. Only what cannot be written at once is copied. */
    @SuppressWarnings("ByteBufferBackingArray") // The offset is added.
    public void sendCopy(ByteBuffer bytes) {
        int sent = 0;
        while (!closed && !closing && unsent.isEmpty() && bytes.hasRemaining()) {
            int count = scratch.write(fd, bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
            if (count <= 0) {
                break;
            }
            sent += count;
            bytes.position(bytes.position() + count);
        }
        byte[] rest = new byte[bytes.remaining()];
        bytes.get(rest);
        send(rest);
        if (sent > 0) {
            listener.onSent(sent);
        }
    }

    public long unsentBytes() {
        return unsentBytes;
    }

    /** Delivers what has already arrived, without waiting for a writer that goes on writing. */
    public void drain() {
        for (int total = 0, count = 1; count > 0 && total < MAX_DRAINED_BYTES; total += count) {
            count = read();
        }
    }

    /** Delivers one read's worth, and returns whether there was any. */
    public boolean readOnce() {
        return read() > 0;
    }

    /** Closes once the queue is empty. */
    public void finish() {
        closing = true;
        reading = false;
        flush();
    }

    /** Closes at once, and tells the listener nothing. */
    public void close() {
        closed = true;
        unsent.clear();
        unsentBytes = 0;
        watch.close();
    }

    /** Returns why a read ended the stream. */
    public String endReason() {
        return errno == 0 ? "the connection was closed" : GLIBC.strerror(errno).toLowerCase(Locale.ROOT);
    }

    public boolean isClosed() {
        return closed;
    }

    private void onReady(int ready) {
        if (!unsent.isEmpty()) {
            flush();
        }
        if (reading && ready != EventLoop.WRITABLE) {
            if (listener.wantsData()) {
                read();
            } else {
                setReading(false);
            }
        }
    }

    private int read() {
        int count = closed ? 0 : scratch.read(fd, Scratch.SIZE);
        if (count > 0) {
            byte[] bytes = arrays.take(count);
            scratch.copyTo(bytes, 0, count);
            listener.onData(bytes);
        } else if (!Scratch.isRetry(count)) {
            errno = -count;
            end();
        }
        return count;
    }

    private void flush() {
        int sent = 0;
        for (ByteBuffer next = unsent.peek(); next != null; next = unsent.peek()) {
            int count = scratch.write(fd, next.array(), next.arrayOffset() + next.position(), next.remaining());
            if (Scratch.isRetry(count)) {
                break;
            }
            if (count < 0) {
                // What the peer sent before it left, such as an abort, still counts.
                unsent.clear();
                unsentBytes = 0;
                if (!reading) {
                    end();
                }
                break;
            }
            sent += count;
            unsentBytes -= count;
            if (!next.position(next.position() + count).hasRemaining()) {
                unsent.remove();
            }
        }
        if (closing && unsent.isEmpty()) {
            close();
        }
        updateInterest();
        if (sent > 0) {
            listener.onSent(sent);
        }
    }

    private void end() {
        if (!closed) {
            close();
            listener.onEnd();
        }
    }

    private void updateInterest() {
        if (!closed) {
            watch.waitFor((reading ? EventLoop.READABLE : 0) | (unsent.isEmpty() ? 0 : EventLoop.WRITABLE));
        }
    }
}
