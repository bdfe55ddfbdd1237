package io.orrery.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.BitSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RangesTest {
    @Property(seed = "1", tries = 200)
    void whatIsWrittenIsReadBack(@ForAll byte[] bits) {
        BitSet numbers = BitSet.valueOf(bits);
        assertThat(Ranges.parse(Ranges.format(numbers), numbers.length())).isEqualTo(numbers);
    }

    @Test
    void runsAreFolded() {
        assertThat(Ranges.ofRanks(Ranges.parse("5,0,1,2-3", 5))).isEqualTo("ranks 0-3,5");
        assertThat(Ranges.ofRanks(Ranges.parse("4", 5))).isEqualTo("rank 4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"3-1", "1,", "-1", "1-", "10", "1-2-3", "+1", "99999999999", "\u0661"})
    void refuses(String list) {
        assertThatThrownBy(() -> Ranges.parse(list, 9)).hasMessageContaining("up to 9");
    }
}
