package io.orrery.wireup.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.pmi.PmiException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class KeyValueSpaceTest {
    @Property(seed = "1", tries = 100)
    void nodesAgreeAfterEachBarrierAndOverwrittenValuesAreGivenBack(@ForAll long seed) throws PmiException {
        var random = new Random(seed);
        var memory = new CountedMemory();
        List<KeyValueSpace> nodes = List.of(new KeyValueSpace(memory), new KeyValueSpace(new CountedMemory()));
        var expected = new HashMap<String, String>();
        for (int barrier = 0; barrier < 40; barrier++) {
            var blocks = new ArrayList<byte[]>();
            for (KeyValueSpace node : nodes) {
                for (int left = random.nextInt(8); left > 0; left--) {
                    String key = "\377".repeat(random.nextInt(9) * 8);
                    String value = String.valueOf((char) random.nextInt(256)).repeat(random.nextInt(5) * 256);
                    node.put(key, value);
                    expected.put(key, value);
                    assertThat(node.get(key)).isEqualTo(value);
                }
                blocks.add(node.takeFresh(blocks.size(), true));
            }
            for (KeyValueSpace node : nodes) {
                blocks.forEach(node::merge);
                expected.forEach((key, value) -> assertThat(node.get(key)).isEqualTo(value));
            }
            long live = expected.entrySet().stream()
                    .mapToLong(pair -> (long) pair.getKey().length()
                            + pair.getValue().length()
                            + KeyValueSpace.ENTRY_OVERHEAD_BYTES)
                    .sum();
            assertThat(memory.held).isBetween(live, 3 * live);
        }
    }
}
