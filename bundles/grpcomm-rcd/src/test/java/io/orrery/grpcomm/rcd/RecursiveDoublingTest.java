package io.orrery.grpcomm.rcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.testing.MemoryAllgather;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class RecursiveDoublingTest {
    @Property(seed = "1", tries = 100)
    void eachRoundDoublesWhatADaemonHolds(@ForAll @IntRange(max = 6) int rounds, @ForAll long seed) {
        int daemons = 1 << rounds;
        assertThat(MemoryAllgather.check(new RecursiveDoubling(), daemons, seed))
                .isEqualTo(daemons * rounds);
    }

    @Test
    void itTakesOnlyPowersOfTwo() {
        assertThat(IntStream.rangeClosed(1, 20).filter(new RecursiveDoubling()::gathersAmong))
                .containsExactly(1, 2, 4, 8, 16);
    }
}
