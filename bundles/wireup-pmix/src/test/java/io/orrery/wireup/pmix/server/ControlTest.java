package io.orrery.wireup.pmix.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.support.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ControlTest {
    private static String describe(Control message) {
        return List.of(message.kind(), message.namespace(), message.rank(), message.value(), message.token()) + " "
                + message.parts().stream().map(Arrays::hashCode).toList();
    }

    @Property(seed = "1", tries = 100)
    void messagesSurviveAnyCuttingAndOneJobsCanBeSkipped(@ForAll long seed) throws IOException {
        var random = new Random(seed);
        var arrays = new ArrayList<byte[]>();
        var expected = new ArrayList<String>();
        for (int i = 0; i < 10; i++) {
            var parts = new ArrayList<byte[]>();
            for (int left = random.nextInt(4); left > 0; left--) {
                parts.add(new byte[List.of(0, 5, 70_000).get(random.nextInt(3))]);
                random.nextBytes(parts.get(parts.size() - 1));
            }
            var message = new Control(
                    Control.Kind.FENCE, random.nextBoolean() ? "kept" : "skipped", i, -i, random.nextLong(), parts);
            arrays.addAll(message.encode());
            if (message.namespace().equals("kept")) {
                expected.add(describe(message));
            }
        }
        var reader = new Control.Reader((namespace, size) -> namespace.equals("kept"));
        var read = new ArrayList<String>();
        for (ByteBuffer in = ByteBuffer.wrap(Frames.flatten(arrays)).limit(0); in.limit() < in.capacity(); ) {
            in.limit(Math.min(in.capacity(), in.limit() + 1 + random.nextInt(random.nextBoolean() ? 10 : 9000)));
            for (Control message = reader.next(in); message != null; message = reader.next(in)) {
                read.add(describe(message));
            }
        }
        assertThat(read).isEqualTo(expected);
    }

    @Test
    void aLargePartIsNotCopied() {
        byte[] data = new byte[1 << 20];
        assertThat(Control.of(Control.Kind.FENCE, "job", 0, 0).answer(0, data).encode())
                .anyMatch(array -> array == data);
    }
}
