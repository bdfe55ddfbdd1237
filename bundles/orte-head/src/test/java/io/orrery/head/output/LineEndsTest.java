package io.orrery.head.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class LineEndsTest {
    @Property(seed = "1", tries = 300)
    void findsWhatAByteLoopFinds(@ForAll long seed) {
        var random = new Random(seed);
        byte[] bytes = new byte[random.nextInt(random.nextBoolean() ? 30 : 6000)];
        byte[] alphabet = {'\n', 0x0b, 0, (byte) 0x8a, 0x09, 'x', -1};
        var wanted = new ArrayList<Integer>();
        int length = random.nextInt(bytes.length + 1);
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = alphabet[random.nextInt(alphabet.length)];
            if (at < length && (bytes[at] == '\n' || at == length - 1)) {
                wanted.add(at + 1);
            }
        }

        var ends = new LineEnds(bytes, length);

        assertThat(Stream.generate(ends::next).limit(wanted.size())).isEqualTo(wanted);
    }
}
