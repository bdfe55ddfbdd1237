package io.orrery.pmix.simple;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.pmix.Identity;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The server's replies are written ahead into a real socket. */
class WireConnectionTest {
    private static final String GREETING = """
            cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0
            cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=5
            cmd=my_kvsname kvsname=job
            cmd=get_result rc=0 msg=success value=(vector,(0,2,2))
            cmd=appnum appnum=1
            cmd=universe_size size=-1
            """;

    private Descriptors.Ends socket;
    private DescriptorOutput server;

    @BeforeEach
    void open() throws IOException {
        socket = Descriptors.socketPair();
        server = DescriptorOutput.owning(socket.ours());
    }

    @AfterEach
    void close() {
        server.close();
        Descriptors.close(socket.theirs());
    }

    private WireConnection connect(String replies) throws IOException {
        server.write((GREETING + replies).getBytes(UTF_8));
        return new WireConnection(socket.theirs(), 2, 4);
    }

    private List<String> requestsAfterGreeting() throws IOException {
        byte[] bytes = new byte[4096];
        int count = new DescriptorInput(socket.ours()).read(bytes);
        return new String(bytes, 0, count, UTF_8)
                .lines()
                .skip(GREETING.lines().count())
                .toList();
    }

    @Test
    void theIdentityComesFromTheMapping() throws IOException {
        assertThat(connect("").identity()).isEqualTo(new Identity("job", 2, 4, 1, 4, List.of(2, 3), Map.of()));
    }

    @Test
    void aCommitIsCutToTheServersLimit() throws IOException {
        connect("cmd=put_result rc=0\ncmd=put_result rc=0\ncmd=barrier_out\n")
                .fence("abcd".getBytes(UTF_8), new BitSet(), true)
                .join();
        assertThat(requestsAfterGreeting())
                .containsExactly(
                        "cmd=put kvsname=job key=2-orrery-key0 value=YWJj",
                        "cmd=put kvsname=job key=2-orrery-key1 value=ZA-",
                        "cmd=barrier_in");
    }

    @Test
    void anAbortMessageCannotAddAFieldOrALine() throws IOException {
        connect("").abort(3, "a=b\ncmd=x");
        assertThat(requestsAfterGreeting()).containsExactly("cmd=abort exitcode=3 message=a_b_cmd_x.");
    }

    @Test
    void aRefusalAndALostServerNameTheRequest() throws IOException {
        WireConnection connection = connect("cmd=lookup_result rc=1\ncmd=publish_result rc=1 msg=taken\n");
        assertThat(connection.lookup("service")).isEmpty();
        assertThatThrownBy(() -> connection.publish("service", "port"))
                .hasMessageContainingAll("publish_name", "taken");
        server.close();
        assertThatThrownBy(connection::close).hasMessageContainingAll("finalize", "closed the connection");
    }
}
