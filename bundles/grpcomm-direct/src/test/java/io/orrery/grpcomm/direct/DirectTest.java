package io.orrery.grpcomm.direct;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.grpcomm.RoutingTree;
import io.orrery.testing.MemoryAllgather;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class DirectTest {
    @Property(seed = "1", tries = 300)
    void anySubsetOfAnyTreeGathersWithOneMessageUpAndOneDown(
            @ForAll @IntRange(min = 1, max = 40) int daemons, @ForAll long seed) {
        assertThat(MemoryAllgather.check(new Direct(), daemons, seed)).isEqualTo(2 * (daemons - 1));
    }

    @Property(seed = "1", tries = 50)
    void anXcastReachesEachDaemonOnce(@ForAll @IntRange(min = 1, max = 40) int daemons, @ForAll long seed) {
        RoutingTree tree = MemoryAllgather.Tree.random(daemons, new Random(seed));
        var reached = new ArrayList<>(List.of(0));
        for (int i = 0; i < reached.size(); i++) {
            reached.addAll(new Direct().xcastTargets(tree, reached.get(i)).orElseThrow());
        }
        assertThat(reached).hasSize(daemons).doesNotHaveDuplicates();
    }
}
