package io.orrery.link.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.orrery.support.Secrets;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Optional;

/**
 * Two daemons prove to each other that they hold the secret, without I/O and without sending it. Every message has a
 * fixed size, so nothing that a stranger sends is parsed, not even by TLS, which comes next.
 *
 * <pre>
 * acceptor: its nonce
 * dialer:   its nonce, HMAC("dialer", the acceptor's number, both nonces)
 * acceptor: HMAC("acceptor", the acceptor's number, both nonces)
 * </pre>
 */
final class Handshake {

    private static final int NONCE_BYTES = 16;
    private static final int PROOF_BYTES = 32;

    private final String secret;
    private final int acceptor;
    private final boolean dials;
    private final byte[] ownNonce = HexFormat.of().parseHex(Secrets.hex(NONCE_BYTES));
    private final byte[] peerNonce = new byte[NONCE_BYTES];
    private boolean hasPeerNonce;
    private boolean done;

    /** @param acceptor the number of the daemon that listens, so that no other can answer in its place */
    Handshake(String secret, int acceptor, boolean dials) {
        this.secret = secret;
        this.acceptor = acceptor;
        this.dials = dials;
    }

    byte[] opening() {
        return dials ? new byte[0] : ownNonce.clone();
    }

    /** Returns the size of the peer's next message. */
    int expected() {
        return !dials ? NONCE_BYTES + PROOF_BYTES : hasPeerNonce ? PROOF_BYTES : NONCE_BYTES;
    }

    /** Returns the answer, which may be empty; or nothing if the peer has failed. */
    Optional<byte[]> accept(ByteBuffer message) {
        if (!hasPeerNonce) {
            message.get(peerNonce);
            hasPeerNonce = true;
        }
        if (!message.hasRemaining()) {
            return Optional.of(ByteBuffer.allocate(NONCE_BYTES + PROOF_BYTES)
                    .put(ownNonce)
                    .put(proofOf("dialer"))
                    .array());
        }
        byte[] proof = new byte[PROOF_BYTES];
        message.get(proof);
        done = MessageDigest.isEqual(proof, proofOf(dials ? "acceptor" : "dialer"));
        return !done ? Optional.empty() : Optional.of(dials ? new byte[0] : proofOf("acceptor"));
    }

    boolean isDone() {
        return done;
    }

    private byte[] proofOf(String role) {
        return Hmac.sha256(
                secret.getBytes(US_ASCII),
                (role + " " + acceptor + " ").getBytes(US_ASCII),
                dials ? peerNonce : ownNonce,
                dials ? ownNonce : peerNonce);
    }

    /** Returns the key for TLS. No proof reveals it, since each begins with a role. */
    static byte[] tlsKey(String secret) {
        return Hmac.sha256(secret.getBytes(US_ASCII), "tls key".getBytes(US_ASCII));
    }
}
