package io.orrery.pmi;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import io.orrery.pmix.Scope;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class CommitTransportTest {
    /** A rank that reads its own puts, from a store as strict as the launchers'. */
    private static final class Loop extends KvsConnection {
        private final Map<String, String> store = new HashMap<>();
        private final int limit;

        Loop(int limit) {
            this.limit = limit;
        }

        @Override
        protected int valueLimit() {
            return limit;
        }

        @Override
        protected void put(String key, String value) {
            assertThat(value).hasSizeLessThan(limit).doesNotContain(" ", ";", "=");
            assertThat(store.put(key, value)).isNull();
        }

        @Override
        protected void barrier() {}

        @Override
        protected String get(String key) {
            return requireNonNull(store.get(key));
        }

        @Override
        public Identity identity() {
            return new Identity("j", 0, 1, 0, 1, List.of(0), Map.of());
        }

        @Override
        public Set<Connection.Ability> abilities() {
            return Set.of();
        }

        @Override
        public void abort(int status, String message) {}

        @Override
        public void close() {}
    }

    @Property(seed = "1", tries = 300)
    void commitsSurviveChunksWheneverTheyAreRead(
            @ForAll @Size(max = 6) List<byte[]> commits,
            @ForAll @IntRange(min = 2, max = 40) int limit,
            @ForAll int readAfter) {
        var connection = new Loop(limit);
        var read = new ArrayList<byte[]>();
        for (int i = 0; i < commits.size(); i++) {
            connection.fence(commits.get(i), new BitSet(), true).join();
            if ((readAfter >> i & 1) == 1 || i == commits.size() - 1) {
                read.addAll(connection.fetch(0, read.size()));
            }
        }
        assertThat(read).containsExactlyElementsOf(commits);
    }

    @Property(seed = "1", tries = 300)
    void nativeMessagesSurviveAnyCutting(
            @ForAll List<Integer> numbers, @ForAll byte[] blob, @ForAll @IntRange(min = 1, max = 50) int piece)
            throws PmiException {
        byte[] wire = new NativeMessage("k", 7, numbers, List.of("", "ż"), List.of(blob)).encode();
        var reader = new NativeMessage.Reader();
        var read = new ArrayList<NativeMessage>();
        for (int at = 0; at < wire.length; at += piece) {
            read.addAll(reader.feed(Arrays.copyOfRange(wire, at, at + piece), Math.min(piece, wire.length - at)));
        }
        assertThat(read).singleElement().extracting(NativeMessage::encode).isEqualTo(wire);
    }

    @Test
    void localPutsDoNotLeaveTheNode() {
        var global = new Commits.Put(Scope.GLOBAL, "g", ByteBuffer.wrap(new byte[] {1}));
        assertThat(Commits.decode(Commits.forOtherNodes(
                        Commits.encode(List.of(new Commits.Put(Scope.LOCAL, "l", ByteBuffer.allocate(1)), global)))))
                .containsExactly(global);
    }
}
