package io.orrery.link.tls;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An SSL object on one half of a BIO pair, which is two ring buffers. This class fills and empties the other half in
 * place. OpenSSL's memory BIO would be simpler, but clears each byte before use, which costs as much as the cipher.
 */
final class OpenSslSession implements TlsSession {
    private static final int RECORD_BYTES = 16 * 1024;
    private static final long OUTGOING_BYTES = 2 * RECORD_BYTES;
    private static final long INCOMING_BYTES = 4 * RECORD_BYTES;
    private static final int ERROR_WANT_READ = 2;
    private static final int KEY_UPDATE_NOT_REQUESTED = 0;

    /** The buffers that the sessions of one thread have in common. */
    static final class Buffers {
        /** One record's content, or a pointer that OpenSSL returns. JNA would copy an array in and out on each call. */
        private final Memory memory = new Memory(RECORD_BYTES);

        private final long address = Pointer.nativeValue(memory);
        private final byte[] plain = new byte[RECORD_BYTES];
        private byte[] output = new byte[0];
    }

    private final Libssl library;
    private final RecordCalls calls;
    private final Buffers buffers;
    private final long recordsPerKey;
    private long ssl;
    private long network;
    private long records;
    private boolean established;

    OpenSslSession(Libssl library, Buffers buffers, long context, boolean isClient, long recordsPerKey)
            throws IOException {
        this.library = library;
        this.buffers = buffers;
        this.recordsPerKey = recordsPerKey;
        calls = library.recordCalls();
        ssl = library.create("SSL_new", context);
        long[] inner = new long[1];
        long[] outer = new long[1];
        try {
            library.require("BIO_new_bio_pair", inner, OUTGOING_BYTES, outer, INCOMING_BYTES);
        } catch (IOException e) {
            close();
            throw e;
        }
        network = outer[0];
        library.call("SSL_set_bio", ssl, inner[0], inner[0]);
        library.call(isClient ? "SSL_set_connect_state" : "SSL_set_accept_state", ssl);
    }

    @Override
    public @Nullable ByteBuffer read(ByteBuffer in) throws IOException {
        requireOpen();
        while (true) {
            int count = calls.SSL_read(ssl, buffers.address, RECORD_BYTES);
            if (count <= 0 && calls.SSL_get_error(ssl, count) != ERROR_WANT_READ) {
                throw library.failure("the session was closed");
            }
            established = established || library.callInt("SSL_is_init_finished", ssl) == 1;
            if (count > 0) {
                buffers.memory.read(0, buffers.plain, 0, count);
                return ByteBuffer.wrap(buffers.plain, 0, count);
            }
            if (!in.hasRemaining()) {
                return null;
            }
            feed(in);
        }
    }

    /** OpenSSL has asked for more, so the ring is empty. */
    @SuppressWarnings("ByteBufferBackingArray") // The offset is added.
    private void feed(ByteBuffer in) throws IOException {
        int count = calls.BIO_nwrite(network, buffers.address, in.remaining());
        if (count <= 0) {
            throw library.failure("BIO_nwrite failed");
        }
        buffers.memory.getPointer(0).write(0, in.array(), in.arrayOffset() + in.position(), count);
        in.position(in.position() + count);
    }

    @Override
    public boolean isEstablished() {
        return established;
    }

    @Override
    public ByteBuffer write(byte[] bytes) throws IOException {
        requireOpen();
        if (records >= recordsPerKey) {
            library.require("SSL_key_update", ssl, KEY_UPDATE_NOT_REQUESTED);
            records = 0;
        }
        int size = 0;
        for (int done = 0; done < bytes.length; done += RECORD_BYTES) {
            int count = Math.min(bytes.length - done, RECORD_BYTES);
            buffers.memory.write(0, bytes, done, count);
            if (calls.SSL_write(ssl, buffers.address, count) != count) {
                throw library.failure("SSL_write failed");
            }
            records++;
            size = drain(size);
        }
        return ByteBuffer.wrap(buffers.output, 0, size);
    }

    @Override
    public ByteBuffer takeOutput() {
        requireOpen();
        int size = drain(0);
        return ByteBuffer.wrap(buffers.output, 0, size);
    }

    /** Moves what is in the ring to the output, from an offset, and returns where it ends. */
    private int drain(int offset) {
        int end = offset + (int) calls.BIO_ctrl_pending(network);
        if (end > buffers.output.length) {
            buffers.output = Arrays.copyOf(buffers.output, Math.max(end, 2 * buffers.output.length));
        }
        for (int done = offset; done < end; ) {
            int count = calls.BIO_nread(network, buffers.address, end - done);
            buffers.memory.getPointer(0).read(0, buffers.output, done, count);
            done += count;
        }
        return end;
    }

    /** A freed pointer would crash the JVM. */
    private void requireOpen() {
        if (ssl == 0) {
            throw new IllegalStateException("the session is closed");
        }
    }

    @Override
    public void close() {
        // Both take null for nothing, and the first frees the inner half too.
        library.call("SSL_free", ssl);
        library.call("BIO_free", network);
        ssl = 0;
        network = 0;
    }
}
