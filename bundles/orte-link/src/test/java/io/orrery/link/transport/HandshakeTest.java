package io.orrery.link.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class HandshakeTest {
    private static boolean completes(Handshake acceptor, Handshake dialer) {
        return dialer.accept(ByteBuffer.wrap(acceptor.opening()))
                        .flatMap(answer -> acceptor.accept(ByteBuffer.wrap(answer)))
                        .flatMap(proof -> dialer.accept(ByteBuffer.wrap(proof)))
                        .isPresent()
                && acceptor.isDone()
                && dialer.isDone();
    }

    @Test
    void bothSidesMustHoldTheSecretAndMeanTheSameDaemon() {
        assertThat(completes(new Handshake("s", 3, false), new Handshake("s", 3, true)))
                .isTrue();
        assertThat(completes(new Handshake("s", 3, false), new Handshake("t", 3, true)))
                .isFalse();
        assertThat(completes(new Handshake("s", 3, false), new Handshake("s", 4, true)))
                .isFalse();
    }

    @Test
    void aProofCannotBeReplayedOrReflected() {
        var dialer = new Handshake("s", 0, true);
        byte[] answer = dialer.accept(ByteBuffer.wrap(new Handshake("s", 0, false).opening()))
                .orElseThrow();
        assertThat(new Handshake("s", 0, false).accept(ByteBuffer.wrap(answer))).isEmpty();
        assertThat(dialer.accept(ByteBuffer.wrap(answer, 16, 32))).isEmpty();
    }
}
