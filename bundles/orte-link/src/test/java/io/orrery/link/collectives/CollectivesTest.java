package io.orrery.link.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.base.Problem;
import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.link.tree.Trees;
import io.orrery.mca.Lease;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Daemon 0 of two, with components that misbehave. */
class CollectivesTest {
    private final List<String> log = new ArrayList<>();
    private final Map<Integer, Object> outcomes = new HashMap<>();
    private final List<Envelope.Gather<?>> sent = new ArrayList<>();
    private int holds;
    private final Collectives.Memory memory = (job, contributions) -> {
        holds++;
        return () -> holds--;
    };

    /** Two neighbours need no peer link, and so no sockets. */
    private final Collectives collectives = new Collectives(
            0, new Trees.Binomial(2), memory, (to, step) -> sent.add(step), new PeerLinks(null, memory, null));

    /** Swaps contributions with its peer, unless it is told to go wrong. */
    private record Exchange(String fault) implements Grpcomm, Lease<Grpcomm> {
        private void throwIf(String call) {
            if (fault.equals(call)) {
                throw new AssertionError("a bug");
            }
        }

        @Override
        public boolean gathersAmong(int daemons) {
            throwIf("gathersAmong");
            return true;
        }

        @Override
        public boolean usesPeerLinks() {
            throwIf("usesPeerLinks");
            return false;
        }

        @Override
        public Allgather allgather(Group group, Contribution own) {
            throwIf("allgather");
            group.send(fault.equals("stranger") ? 7 : 1, 0, Collections.nCopies(fault.equals("flood") ? 300 : 1, own));
            return fault.equals("null")
                    ? null
                    : (round, theirs) -> {
                        group.complete(List.of(theirs.get(0), fault.equals("twice") ? theirs.get(0) : own));
                        throwIf("onMessage");
                    };
        }

        @Override
        public Offer query(Settings settings) {
            return new Offer.Accept(1);
        }

        @Override
        public String name() {
            return "swap";
        }

        @Override
        public String version() {
            return "1.2.3";
        }

        @Override
        public Grpcomm get() {
            return this;
        }

        @Override
        public void onRevoked(Consumer<Problem> listener) {}

        @Override
        public void close() {}
    }

    private static Signature signatureOf(int job) {
        return new Signature(job, "test", new BitSet());
    }

    private void enter(int job, String fault) {
        collectives.allgather(
                signatureOf(job),
                List.of(0, 1),
                List.of(new Algorithm(new Exchange(fault), "n1", log::add)),
                new byte[1 << 20],
                all -> assertThat(outcomes.put(
                                job,
                                all.stream().map(Contribution::daemon).sorted().toList()))
                        .isNull(),
                problem -> assertThat(outcomes.put(job, problem)).isNull());
    }

    private void hearPeer(int job, int bytes) {
        collectives.onMessage(
                1,
                new Envelope.Gather<>(
                        signatureOf(job), 0, "swap", 0, 0, List.of(new Contribution(1, ByteBuffer.allocate(bytes)))));
    }

    @ParameterizedTest
    @CsvSource({
        "gathersAmong,gathersAmong",
        "usesPeerLinks,usesPeerLinks",
        "allgather,allgather",
        "null,allgather",
        "stranger,allgather",
        "onMessage,onMessage",
        "twice,onMessage"
    })
    void aFaultOfTheComponentFailsItsOwnCollectiveAndIsNamed(String fault, String call) {
        enter(1, "");
        hearPeer(2, 1);
        enter(2, fault);
        hearPeer(1, 1);
        collectives.forget(2);

        assertThat(outcomes.get(1)).isEqualTo(List.of(0, 1));
        assertThat(((Problem) outcomes.get(2)).what())
                .isEqualTo("the grpcomm component swap 1.2.3 failed in " + call + " on n1");
        assertThat(log).singleElement().asString().contains("\tat ");
        assertThat(holds).isZero();
    }

    @Test
    void nothingPastTheLimitIsSent() {
        enter(1, "flood");
        assertThat(outcomes.get(1)).asString().contains("256 MiB");
        assertThat(sent).isEmpty();
        assertThat(holds).isZero();
    }

    @Test
    void aJobsEndGivesBackWhatCameEarlyAndWhatWasUnderWay() {
        hearPeer(1, 1);
        enter(2, "");
        assertThat(holds).isEqualTo(2);
        collectives.forget(1);
        collectives.forget(2);
        hearPeer(1, 1);
        hearPeer(2, 1);
        assertThat(holds).isZero();
        assertThat(outcomes).isEmpty();
    }
}
