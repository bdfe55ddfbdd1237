package io.orrery.wireup.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.pmi.PmiFormat;
import io.orrery.pmi.PmiMessage;
import io.orrery.wireup.JobMap;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PmiServerTest {
    private static final String INIT = "cmd=init pmi_version=1 pmi_subversion=1\n";

    /** Ranks 0 and 1 are here, and rank 2 is on another node. */
    private static final JobMap MAP = new JobMap(List.of("a", "b"), new int[] {0, 0, 1}, List.of(1, 2), 8);

    private PmiServer server = new PmiServer("job", MAP, 0, false, new CountedMemory());

    private static byte[] block(int node, String key, String value) {
        var block = new PairBlock(node, 1, key.length() + value.length());
        block.add(key, value.getBytes(ISO_8859_1), 0, value.length());
        return block.bytes();
    }

    private List<Effect> send(int rank, String text) {
        return server.onBytes(rank, text.getBytes(ISO_8859_1));
    }

    private List<Effect> sendV2(int rank, String command, Object... fields) {
        return server.onBytes(rank, PmiFormat.V2.encode(PmiMessage.of(command, fields)));
    }

    private static List<String> replies(List<Effect> effects) {
        return effects.stream()
                .filter(Effect.Reply.class::isInstance)
                .map(Effect.Reply.class::cast)
                .map(reply ->
                        reply.rank() + " " + new String(reply.format().encode(reply.message()), ISO_8859_1).strip())
                .toList();
    }

    @Test
    void describesTheJob() {
        assertThat(send(1, INIT)).contains(new Effect.Joined(1));
        assertThat(
                        replies(
                                send(
                                        1,
                                        "cmd=get_appnum\ncmd=get_universe_size\ncmd=get kvsname=job key=PMI_process_mapping\ncmd=get kvsname=job key=no\n")))
                .containsExactly(
                        "1 cmd=appnum rc=0 appnum=1",
                        "1 cmd=universe_size rc=0 size=8",
                        "1 cmd=get_result rc=0 msg=success value=(vector,(0,1,2),(1,1,1))",
                        "1 cmd=get_result rc=-1 msg=key_not_found value=unknown");
    }

    @Test
    void aBarrierHoldsBothVersionsUntilTheNodesHaveExchanged() {
        send(0, INIT + "cmd=put kvsname=job key=k value=a b;c\ncmd=barrier_in\n");
        send(1, "cmd=init pmi_version=2 pmi_subversion=0\n");
        assertThat(sendV2(1, "kvs-fence"))
                .containsExactly(new Effect.Exchange(ByteBuffer.wrap(block(0, "k", "a b;c"))));
        assertThat(replies(server.onExchanged(List.of(block(1, "far", "x")))))
                .containsExactly("0 cmd=barrier_out", "1 28    cmd=kvs-fence-response;rc=0;");
        assertThat(replies(sendV2(1, "kvs-get", "key", "k")).get(0)).contains("found=TRUE;value=a b;;c;");
        assertThat(replies(send(0, "cmd=get key=far\n")).get(0)).endsWith("value=x");
    }

    @Test
    void aValueThatIsOnlyAnnouncedIsFetchedOnceForAllWhoAsk() {
        server = new PmiServer("job", MAP, 0, true, new CountedMemory());
        server.onExchanged(List.of(block(1, "far", "")));
        assertThat(send(0, INIT + "cmd=get key=far\n"))
                .last()
                .isEqualTo(new Effect.Send(1, PmiMessage.of("fetch", "key", "far", "node", 0)));
        assertThat(send(1, INIT + "cmd=get key=far\n")).noneMatch(Effect.Send.class::isInstance);
        assertThat(replies(server.onNodeMessage(PmiMessage.of("value", "key", "far", "value", "x"))))
                .hasSize(2)
                .allMatch(reply -> reply.endsWith("value=x"));
    }

    @Test
    void aNodeAttributeCanBeWaitedFor() {
        send(0, "cmd=init pmi_version=2\n");
        send(1, "cmd=init pmi_version=2\n");
        assertThat(sendV2(0, "info-getnodeattr", "key", "k", "wait", "TRUE")).isEmpty();
        assertThat(replies(sendV2(1, "info-putnodeattr", "key", "k", "value", "v"))
                        .get(1))
                .startsWith("0 ")
                .contains("value=v;");
    }

    @Test
    void aBarrierThatARankHasLeftFails() {
        send(0, INIT + "cmd=barrier_in\n");
        assertThat(server.onEnded(1).toString()).contains("can never complete", "rank 1 on a");
    }

    @Test
    void putsThatTheDaemonCannotHoldFailTheJobOnce() {
        send(0, INIT);
        assertThat(IntStream.range(0, 2000)
                        .mapToObj(key -> send(0, "cmd=put key=" + key + " value=" + "x".repeat(1000) + "\n"))
                        .flatMap(List::stream)
                        .filter(Effect.Fail.class::isInstance))
                .singleElement()
                .asString()
                .contains("1 MiB");
    }

    static Stream<Arguments> violations() {
        return Stream.of(
                Arguments.of("hello\n", "name=value"),
                Arguments.of("cmd=get_maxes\n", "before init"),
                Arguments.of(INIT + "cmd=fly\n", "'fly'"),
                Arguments.of(INIT + "cmd=put key=k\n", "'value'"),
                Arguments.of(INIT + "cmd=put key=k value=" + "x".repeat(1025) + "\n", "1024"),
                Arguments.of("x".repeat(9000), "8192"),
                Arguments.of("cmd=init pmi_version=2\n999999", "8192"),
                Arguments.of("cmd=init pmi_version=2\n-1    ", "length"),
                Arguments.of(INIT + "cmd=barrier_in\ncmd=barrier_in\n", "answered"));
    }

    @ParameterizedTest
    @MethodSource("violations")
    void aViolationFailsTheJobOnce(String bytes, String reason) {
        assertThat(send(0, bytes))
                .last()
                .isInstanceOf(Effect.Fail.class)
                .asString()
                .contains("rank 0", reason);
        assertThat(send(0, bytes)).isEmpty();
    }

    @Property(seed = "1")
    void noInputMakesItThrow(@ForAll @Size(max = 30) List<@IntRange(max = 15) Integer> picks) {
        String[] pieces = {
            INIT,
            "cmd=init pmi_version=2\n",
            "cmd=",
            "put ",
            "key=a ",
            "value=",
            "\n",
            ";",
            "=",
            "14    ",
            "cmd=kvs-fence;",
            "barrier_in",
            "finalize",
            "abort ",
            "\0",
            "0     "
        };
        var fresh = new PmiServer(
                "job", new JobMap(List.of("a"), new int[2], List.of(2), 2), 0, false, new CountedMemory());
        assertThat(picks.stream()
                        .flatMap(pick -> fresh.onBytes(0, pieces[pick].getBytes(ISO_8859_1)).stream())
                        .filter(Effect.Fail.class::isInstance)
                        .count())
                .isLessThan(2);
    }
}
