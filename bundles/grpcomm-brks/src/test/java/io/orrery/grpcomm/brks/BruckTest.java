package io.orrery.grpcomm.brks;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.testing.MemoryAllgather;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class BruckTest {
    @Property(seed = "1", tries = 200)
    void anyNumberOfDaemonsGatherInLogarithmicRounds(
            @ForAll @IntRange(min = 1, max = 40) int daemons, @ForAll long seed) {
        int rounds = Integer.SIZE - Integer.numberOfLeadingZeros(daemons - 1);
        assertThat(new Bruck().gathersAmong(daemons)).isTrue();
        assertThat(MemoryAllgather.check(new Bruck(), daemons, seed)).isEqualTo(daemons * rounds);
    }
}
