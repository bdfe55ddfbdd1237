package io.orrery.pmix.own;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.socket.Tcp;
import io.orrery.linux.socket.UnixSockets;
import io.orrery.pmi.NativeMessage;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import io.orrery.support.Secrets;
import io.orrery.testing.Offers;
import io.orrery.testing.TestSettings;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The test plays the daemon, on a real socket. */
class NativePmixTest {
    private final String name = "orrery-test-" + Secrets.hex(8);
    private final Queue<NativeMessage> received = new ArrayDeque<>();
    private final NativeMessage.Reader reader = new NativeMessage.Reader();
    private Requests requests;
    private DescriptorInput in;
    private DescriptorOutput out;

    @BeforeEach
    void connect() throws IOException {
        Tcp.Listener listener = UnixSockets.listen(name);
        requests = new Requests(name);
        int fd = Tcp.accept(listener);
        Descriptors.close(listener.fd());
        in = new DescriptorInput(fd);
        out = DescriptorOutput.owning(fd);
    }

    @AfterEach
    void hangUp() {
        out.close();
    }

    private NativeMessage nextRequest() throws Exception {
        byte[] buffer = new byte[1024];
        while (received.isEmpty()) {
            received.addAll(reader.feed(buffer, in.read(buffer)));
        }
        return received.remove();
    }

    private void answer(NativeMessage reply) throws Exception {
        out.write(reply.withTag(nextRequest().tag()).encode());
    }

    private CompletableFuture<NativeMessage> lookUp() {
        return requests.send(NativeMessage.ofTexts(NativeMessage.LOOKUP, 0, "service"));
    }

    @Test
    void repliesFindTheirRequestsInAnyOrder() throws Exception {
        CompletableFuture<NativeMessage> first = lookUp();
        CompletableFuture<NativeMessage> second = lookUp();
        int firstTag = nextRequest().tag();
        answer(NativeMessage.ofTexts(NativeMessage.REFUSED, 0, "not now"));
        assertThatThrownBy(second::join).hasMessageContaining("not now");
        out.write(NativeMessage.ofTexts(NativeMessage.DONE, firstTag, "port").encode());
        assertThat(first.get().texts()).containsExactly("port");
    }

    @Test
    void whenTheDaemonGoesOpenAndLaterRequestsFail() {
        CompletableFuture<NativeMessage> open = lookUp();
        out.close();
        assertThatThrownBy(open::join).hasMessageContaining("cannot reach Orrery's daemon");
        assertThatThrownBy(this::lookUp).hasMessageContaining("cannot reach Orrery's daemon");
    }

    @Test
    void aReplyToNoRequestEndsTheConnection() throws Exception {
        CompletableFuture<NativeMessage> open = lookUp();
        out.write(NativeMessage.ofTexts(NativeMessage.DONE, nextRequest().tag() + 1)
                .encode());
        assertThatThrownBy(open::get).hasMessageContaining("no open request");
        assertThat(in.read()).isEqualTo(-1);
    }

    @Test
    void aFetchAsksUntilItHasAllCommits() throws Exception {
        var fetched = CompletableFuture.supplyAsync(() -> {
            var connection = new DaemonConnection(requests, "id");
            assertThat(connection.identity())
                    .isEqualTo(new Identity("job", 1, 3, 0, 8, List.of(1, 2), Map.of("k", "v")));
            return connection.fetch(2, 5);
        });
        answer(new NativeMessage(
                NativeMessage.DONE, 0, List.of(1, 3, 0, 8, 1, 2), List.of("job", "k", "v"), List.of()));
        for (byte commit = 5; commit < 7; commit++) {
            NativeMessage request = nextRequest();
            assertThat(request.numbers()).containsExactly(2, (int) commit);
            out.write(NativeMessage.ofNumbers(NativeMessage.DONE, request.tag(), 7)
                    .withBlobs(List.of(new byte[] {commit}))
                    .encode());
        }
        assertThat(fetched.get()).containsExactly(new byte[] {5}, new byte[] {6});
    }

    @Test
    void withoutADaemonItRunsAloneUnlessItHasPeers() {
        assertThat(Offers.reasonOf(new NativePmix().query(TestSettings.inEnvironment(Map.of("PMI_SIZE", "4")))))
                .contains("PMI_SIZE is 4");
        Connection alone = new NativePmix().connect(TestSettings.inEnvironment(Map.of()));
        assertThat(alone.identity().size()).isOne();
        alone.publish("service", "port");
        assertThatThrownBy(() -> alone.publish("service", "other")).hasMessageContaining("already published");
        assertThat(alone.lookup("service")).contains("port");
    }
}
