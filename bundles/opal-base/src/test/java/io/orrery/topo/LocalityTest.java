package io.orrery.topo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocalityTest {
    private static List<CpuSet> sets(String lists) {
        return Stream.of(lists.split(" ")).map(CpuSet::parse).toList();
    }

    private static final List<CpuSet> SOCKETS = sets("0-3 4-7");
    private static final List<CpuSet> CORES = sets("0-1 2-3 4-5 6-7");
    private static final List<CpuSet> THREADS = sets("0 1 2 3 4 5 6 7");
    private static final Topology MACHINE = new Topology(
            Map.of(
                    Level.NUMA,
                    SOCKETS,
                    Level.SOCKET,
                    SOCKETS,
                    Level.L3CACHE,
                    SOCKETS,
                    Level.L2CACHE,
                    CORES,
                    Level.L1CACHE,
                    CORES,
                    Level.CORE,
                    CORES,
                    Level.HWTHREAD,
                    THREADS),
            List.of(),
            CpuSet.parse("0"));

    private static Locality between(Topology machine, String one, String other) {
        return Locality.between(machine, CpuSet.parse(one), CpuSet.parse(other));
    }

    @ParameterizedTest
    @CsvSource({"0,4,0x0780", "0,2,0x07f0", "0,1,0x07fe", "0,0,0x07ff", "'0,4',6,0x07f0", "'',0,0x0780", "0-7,0,0x0780"
    })
    void masksAreThoseOfTheWholeMachine(String one, String other, int mask) {
        assertThat(between(MACHINE, one, other).mask()).isEqualTo(mask);
    }

    @Test
    void aSocketCanBeSharedWithoutItsNumaNode() {
        var split = new Topology(
                Map.of(Level.SOCKET, SOCKETS, Level.NUMA, CORES, Level.HWTHREAD, THREADS),
                List.of(),
                CpuSet.parse("0-7"));
        assertThat(between(split, "0", "2"))
                .matches(Locality::sharesSocket)
                .matches(Locality::sharesNode)
                .matches(peer -> !peer.sharesNuma() && !peer.shares(Level.L3CACHE));
        assertThat(between(split, "0", "0"))
                .as("a thread is a core where there are none")
                .matches(Locality::sharesCore);
        assertThat(Locality.NON_LOCAL.sharesNode()).isFalse();
    }

    @Test
    void stringsListLogicalIndexes() {
        assertThat(Locality.stringOf(MACHINE, CpuSet.parse("0-3"))).isEqualTo("NM0:SK0:L30:L20-1:L10-1:CR0-1:HT0-3");
        assertThat(Locality.stringOf(MACHINE, CpuSet.EMPTY)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "1,", "3-1", "-1", "0-99999999", "1 2"})
    void malformedSetsAreRefused(String list) {
        assertThatThrownBy(() -> CpuSet.parse(list)).isInstanceOf(IllegalArgumentException.class);
    }

    @Property(seed = "1")
    void setsRoundTrip(@ForAll long[] words) {
        CpuSet set = CpuSet.of(BitSet.valueOf(words));
        assertThat(CpuSet.parse(set.toString())).isEqualTo(set);
    }
}
