package io.orrery.link.tls;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One end of a TLS connection, without I/O. The sessions of a context may share their buffers: what {@link #read}
 * returns is good until the next read of any of them, and what the other two return until the next call of either.
 */
public interface TlsSession {
    /**
     * Takes bytes that came from the peer, up to the end of some that it has written, and returns those; or takes them
     * all, and returns null. This also drives the handshake, so {@link #takeOutput} may have something afterwards.
     *
     * @throws IOException if the peer has another key, or if bytes were changed, repeated or left out
     */
    @Nullable
    ByteBuffer read(ByteBuffer in) throws IOException;

    /** Returns whether the handshake is over, so that the peer is known to hold the key. */
    boolean isEstablished();

    /** Returns what is to be sent for these bytes. Call it only once the session is established. */
    ByteBuffer write(byte[] bytes) throws IOException;

    /** Returns what TLS itself has to send, which may be nothing. */
    ByteBuffer takeOutput();

    /** It may be called twice. Nothing else may be called afterwards. */
    void close();
}
