package io.orrery.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FramesTest {
    @Property(seed = "1", tries = 200)
    void framesSurviveAnyCutting(@ForAll long seed) throws IOException {
        var random = new Random(seed);
        var sent = new ArrayList<byte[]>();
        var stream = ByteBuffer.allocate(100);
        for (int i = 0; i < 8; i++) {
            byte[] body = new byte[random.nextInt(6)];
            random.nextBytes(body);
            sent.add(body);
            stream.put(Frames.allocate(body.length).put(body).array());
        }
        var reader = new Frames.Reader(1);
        var received = new ArrayList<byte[]>();
        for (int at = 0, count; at < stream.position(); at += count) {
            count = Math.min(stream.position() - at, 1 + random.nextInt(12));
            ByteBuffer piece = stream.slice(at, count);
            for (byte[] body = reader.next(piece); body != null; body = reader.next(piece)) {
                received.add(body);
            }
        }
        assertThat(received).containsExactlyElementsOf(sent);
    }

    @ParameterizedTest
    @ValueSource(ints = {(1 << 20) + 1, Integer.MAX_VALUE, -1})
    void aLengthPastTheLimitIsRefusedBeforeItsBodyComes(int length) {
        assertThatThrownBy(
                        () -> new Frames.Reader(1).next(Frames.start(length, 0).flip()))
                .hasMessageContaining("limit is 1 MiB");
    }
}
