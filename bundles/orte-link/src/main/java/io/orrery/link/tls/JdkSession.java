package io.orrery.link.tls;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import org.jspecify.annotations.Nullable;

/** Drives an {@link SSLEngine}. */
@SuppressWarnings("ByteBufferBackingArray") // Its buffers wrap whole arrays.
final class JdkSession implements TlsSession {
    private final SSLEngine engine;
    private final ByteBuffer plain;
    private final ByteBuffer record;
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private ByteBuffer incoming = ByteBuffer.allocate(0);
    private boolean established;

    JdkSession(SSLEngine engine) throws IOException {
        this.engine = engine;
        plain = ByteBuffer.allocate(engine.getSession().getApplicationBufferSize());
        record = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
        engine.beginHandshake();
    }

    private void feed(ByteBuffer bytes) {
        int size = incoming.remaining() + bytes.remaining();
        ByteBuffer room = size <= incoming.capacity()
                ? incoming.compact()
                : ByteBuffer.allocate(size).put(incoming);
        incoming = room.put(bytes).flip();
    }

    @Override
    public @Nullable ByteBuffer read(ByteBuffer in) throws IOException {
        if (in.hasRemaining()) {
            feed(in);
        }
        while (true) {
            switch (engine.getHandshakeStatus()) {
                case NEED_TASK -> engine.getDelegatedTask().run();
                case NEED_WRAP -> wrap(ByteBuffer.allocate(0));
                default -> {
                    if (!incoming.hasRemaining() || !succeeded(engine.unwrap(incoming, plain.clear()))) {
                        return null;
                    }
                    if (plain.flip().hasRemaining()) {
                        return plain;
                    }
                }
            }
        }
    }

    @Override
    public boolean isEstablished() {
        return established;
    }

    @Override
    public ByteBuffer write(byte[] bytes) throws IOException {
        for (ByteBuffer left = ByteBuffer.wrap(bytes); left.hasRemaining(); ) {
            wrap(left);
        }
        return takeOutput();
    }

    private void wrap(ByteBuffer bytes) throws IOException {
        succeeded(engine.wrap(bytes, record.clear()));
        output.write(record.array(), 0, record.position());
    }

    /** Returns false if a record is not whole yet. */
    private boolean succeeded(SSLEngineResult result) throws IOException {
        established |= result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.FINISHED;
        return switch (result.getStatus()) {
            case OK -> true;
            case BUFFER_UNDERFLOW -> false;
            case BUFFER_OVERFLOW -> throw new IOException("a record is too long");
            case CLOSED -> throw new IOException("the session was closed");
        };
    }

    @Override
    public ByteBuffer takeOutput() {
        byte[] bytes = output.toByteArray();
        output.reset();
        return ByteBuffer.wrap(bytes);
    }

    @Override
    public void close() {}
}
