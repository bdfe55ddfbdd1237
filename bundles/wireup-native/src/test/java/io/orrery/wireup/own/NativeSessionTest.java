package io.orrery.wireup.own;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.pmi.Commits;
import io.orrery.pmi.NativeMessage;
import io.orrery.pmix.Scope;
import io.orrery.support.Frames;
import io.orrery.topo.CpuSet;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.WireupJob;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Two nodes of one rank each, which may hold 4 MiB. What they send each other arrives at once. */
class NativeSessionTest {
    private static final JobMap MAP = new JobMap(List.of("a", "b"), new int[] {0, 1}, List.of(2), 2);

    private final List<byte[]> contributions = new ArrayList<>();
    private final List<Consumer<List<byte[]>>> inFence = new ArrayList<>();
    private final List<Node> nodes = List.of(new Node(0), new Node(1));

    private final class Node {
        final List<byte[]> written = new ArrayList<>();
        final List<Problem> problems = new ArrayList<>();
        final NativeSession session;
        final int index;
        Consumer<byte[]> fromRank;
        long held;

        Node(int index) {
            this.index = index;
            session = new NativeSession((WireupJob) java.lang.reflect.Proxy.newProxyInstance(
                    WireupJob.class.getClassLoader(),
                    new Class<?>[] {WireupJob.class},
                    (proxy, method, arguments) -> answer(method.getName(), arguments)));
            ask(NativeMessage.ofTexts(NativeMessage.HELLO, 0, "job." + index));
        }

        @SuppressWarnings("unchecked")
        private Object answer(String method, Object[] arguments) {
            switch (method) {
                case "listen" ->
                    fromRank = ((Function<RankSetup.Socket, Consumer<byte[]>>) arguments[0]).apply(written::add);
                case "send" -> nodes.get((int) arguments[0]).session.onMessage(index, (byte[]) arguments[1]);
                case "fail" -> problems.add((Problem) arguments[0]);
                case "releaseMemory" -> held -= (long) arguments[0];
                case "holdMemory" -> {
                    if (held + (long) arguments[0] > 4 << 20) {
                        throw new ProblemException("too much", "", "");
                    }
                    held += (long) arguments[0];
                }
                case "allgather" -> {
                    contributions.add((byte[]) arguments[1]);
                    inFence.add((Consumer<List<byte[]>>) arguments[2]);
                    if (inFence.size() == 2) {
                        inFence.forEach(done -> done.accept(contributions));
                    }
                }
                default -> {}
            }
            return Map.of(
                            "name",
                            "job",
                            "listen",
                            "address",
                            "map",
                            MAP,
                            "node",
                            index,
                            "cpusOf",
                            CpuSet.EMPTY,
                            "fetchesOnDemand",
                            false)
                    .get(method);
        }

        void ask(NativeMessage request) {
            written.clear();
            fromRank.accept(request.encode());
        }

        void fence(byte[] commit) {
            ask(NativeMessage.ofNumbers(NativeMessage.FENCE, 0, 0).withBlobs(List.of(new byte[0], commit)));
        }

        byte[] fetch(int rank) {
            ask(NativeMessage.ofNumbers(NativeMessage.FETCH, 0, rank, 0));
            return NodeMessages.decode(Frames.flatten(written)).blobs().get(0);
        }
    }

    private static Commits.Put put(Scope scope, int bytes) {
        return new Commits.Put(scope, scope.name(), ByteBuffer.allocate(bytes));
    }

    @Test
    void aCommitIsFetchedWithoutACopyAndCountsOnceOnEachNode() {
        byte[] commit = Commits.encode(List.of(put(Scope.GLOBAL, 1 << 20)));
        nodes.get(0).fence(commit);
        nodes.get(1).fence(new byte[0]);

        for (Node node : nodes) {
            assertThat(Arrays.equals(node.fetch(0), commit)).isTrue();
            assertThat(node.held).isBetween(1L << 20, (1L << 20) + 200);
        }
        assertThat(nodes.get(1).written.get(1) == nodes.get(0).written.get(1)).isTrue();
    }

    @Test
    void whatIsMeantForItsOwnNodeStaysThere() {
        nodes.get(0).fence(Commits.encode(List.of(put(Scope.LOCAL, 3), put(Scope.GLOBAL, 5))));
        nodes.get(1).fence(new byte[0]);
        assertThat(Commits.decode(nodes.get(1).fetch(0))).containsExactly(put(Scope.GLOBAL, 5));
        assertThat(Commits.decode(nodes.get(0).fetch(0))).hasSize(2);
    }

    @Test
    void aMessageThatTheDaemonCannotHoldIsRefusedByItsLength() {
        assertThatThrownBy(() ->
                        nodes.get(0).fromRank.accept(Frames.start(5 << 20, 0).array()))
                .hasMessageContaining("too much");
        nodes.get(0).fence(new byte[0]);
        assertThat(inFence).isEmpty();
    }

    @Test
    void aMessagePastTheLimitFailsTheJob() {
        nodes.get(0).fromRank.accept(Frames.start(129 << 20, 0).array());
        assertThat(nodes.get(0).problems).singleElement().asString().contains("rank 0", "128 MiB");
    }

    @Test
    void aFenceThatARankHasLeftIsNotCompletedByAFetch() {
        nodes.get(0).session.ended(0);
        nodes.get(1).ask(NativeMessage.ofNumbers(NativeMessage.FETCH, 0, 0, 0));
        assertThat(NodeMessages.decode(Frames.flatten(nodes.get(1).written)).texts())
                .containsExactly("rank 0 has exited without a fence");
    }
}
