package io.orrery.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeListTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "n[08-10,3]|n08 n09 n10 n3",
                "r[1-2]n[1,5]x, a|r1n1x r1n5x r2n1x r2n5x a",
                "fe80::1%eth0|fe80::1%eth0"
            })
    void expands(String list, String names) {
        assertThat(String.join(" ", NodeList.expand(list))).isEqualTo(names);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "n[1|lacks a ]",
                "n[3-1]|backwards",
                "n[a]|not a number",
                "n[]|not a number",
                "-x|not a host name",
                "a;b|not a host name",
                "n[0-999999999999]|limit",
                "a[0-9999]b[0-9999]|limit"
            })
    void refuses(String list, String reason) {
        assertThatThrownBy(() -> NodeList.expand(list))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(reason);
    }

    @Property(seed = "1", tries = 200)
    void anAbridgedListExpandsToTheSameNames(@ForAll long seed) {
        var random = new Random(seed);
        var names = new TreeSet<String>();
        for (int i = 0; i < 5; i++) {
            names.add(List.of("n", "n0", "a%", "r1n").get(random.nextInt(4))
                    + (random.nextInt(9) == 0 ? "" : 7 + random.nextInt(5)));
        }
        assertThat(NodeList.expand(NodeList.abridge(names))).containsExactlyInAnyOrderElementsOf(names);
    }

    @Test
    void aLongListIsCountedInstead() {
        assertThat(NodeList.abridge(
                        IntStream.range(100, 200).mapToObj(i -> "n" + 2 * i).toList()))
                .hasSizeLessThan(80)
                .endsWith("... (100 hosts)");
    }
}
