package io.orrery.head.names;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class JointFencesTest {
    private static final JointFences.Party FIRST = new JointFences.Party("job", 1);
    private static final JointFences.Party SECOND = new JointFences.Party("job", 2);

    private final JointFences fences = new JointFences();
    private final List<String> released = new ArrayList<>();

    private void arrive(String tag, JointFences.Party party) {
        fences.arrive(
                tag,
                Map.of("job", new BitSet()),
                Set.of(FIRST, SECOND),
                Set.of(party),
                new byte[0],
                answer -> released.add(tag + party.daemon()));
    }

    @Test
    void gatheringsOfTheSameRanksMeetByTheirTagsInAnyOrder() {
        arrive("a", FIRST);
        arrive("b", SECOND);
        assertThat(released).isEmpty();

        arrive("b", FIRST);
        arrive("a", SECOND);
        assertThat(released).containsExactly("b2", "b1", "a1", "a2");
    }
}
