package io.orrery.wireup.pals;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.ProblemException;
import io.orrery.wireup.JobMap;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code CrayMpichIT} compares version 1 with what Slurm writes, and reads both through C structures. */
class ApinfoTest {
    private static ByteBuffer encode(
            Apinfo.Version version, List<String> nodes, int[] nodeOfRank, List<Integer> programs) {
        return ByteBuffer.wrap(Apinfo.encode(version, new JobMap(nodes, nodeOfRank, programs, 0), nodes, 3))
                .order(ByteOrder.nativeOrder());
    }

    private static int[] ints(ByteBuffer file, int offset, int count) {
        return IntStream.range(0, count).map(i -> file.getInt(offset + 4 * i)).toArray();
    }

    private static long[] header(Apinfo.Version version, int bytes) {
        ByteBuffer file = encode(version, List.of("a", "b"), new int[] {0, 0, 1, 1}, List.of(4));
        assertThat(file.getLong(8)).isEqualTo(file.capacity());
        return IntStream.range(0, bytes / 8).mapToLong(i -> file.getLong(8 * i)).toArray();
    }

    @Test
    void theHeaderOfEachVersion() {
        assertThat(header(Apinfo.Version.V5, 160))
                .containsExactly(5, 356, 36, 160, 0, 12, 160, 1, 12, 172, 4, 68, 220, 2, 112, 356, 0, 0, 0, 0);
        assertThat(header(Apinfo.Version.V1, 136))
                .containsExactly(1, 332, 52, 136, 0, 12, 136, 1, 12, 148, 4, 68, 196, 2, 48, 332, 0);
    }

    @Test
    void localRanksCountAcrossProgramsAndEachProgramHasItsOwnFullestNode() {
        ByteBuffer file = encode(Apinfo.Version.V5, List.of("a", "b"), new int[] {0, 1, 1, 1, 0}, List.of(2, 3));
        assertThat(ints(file, 160, 6)).containsExactly(2, 1, 3, 3, 2, 3);
        assertThat(ints(file, 184, 15)).containsExactly(0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 1, 1, 1, 1, 0);
    }

    @ParameterizedTest
    @CsvSource({
        "nid001234,1234",
        "nid000000,0",
        "nid7.hsn,7",
        "n1,-1",
        "nid,-1",
        "x1000c0s0b0n0,-1",
        "nid99999999999,-1"
    })
    void aNodeHasTheNumberInItsName(String name, int nid) {
        ByteBuffer file = encode(Apinfo.Version.V5, List.of(name), new int[] {0}, List.of(1));
        assertThat(file.getInt(184)).isEqualTo(nid);
        assertThat(UTF_8.decode(file.position(188)).toString()).isEqualTo(name + "\0".repeat(64 - name.length()));
    }

    @Test
    void aNameThatLeavesNoRoomForItsEndIsRefused() {
        assertThat(encode(Apinfo.Version.V5, List.of("a".repeat(63)), new int[] {0}, List.of(1))
                        .get(251))
                .isZero();
        assertThatThrownBy(() -> encode(Apinfo.Version.V5, List.of("a".repeat(64)), new int[] {0}, List.of(1)))
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining("too long");
    }
}
