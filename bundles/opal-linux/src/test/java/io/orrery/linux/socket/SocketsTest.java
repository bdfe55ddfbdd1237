package io.orrery.linux.socket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.descriptor.FileIdentity;
import io.orrery.support.Secrets;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SocketsTest {
    private final List<Integer> opened = new ArrayList<>();

    private int closedLater(int fd) {
        opened.add(fd);
        return fd;
    }

    @AfterEach
    void close() {
        opened.forEach(Descriptors::close);
    }

    @Test
    void aUnixSocketKnowsItsPeerAndItsNameIsTaken() throws IOException {
        String name = "orrery-test-" + Secrets.hex(8);
        assertThatThrownBy(() -> UnixSockets.connect(name)).isInstanceOf(SystemError.class);
        Tcp.Listener listener = UnixSockets.listen(name);
        closedLater(listener.fd());
        assertThatThrownBy(() -> UnixSockets.listen(name)).isInstanceOf(SystemError.class);
        assertThat(Tcp.accept(listener)).isEqualTo(Descriptors.NONE);
        closedLater(UnixSockets.connect(name));
        int accepted = closedLater(Tcp.accept(listener));
        assertThat(UnixSockets.peerOf(accepted).orElseThrow().pid())
                .isEqualTo(ProcessHandle.current().pid());
        assertThat(UnixSockets.isOurUsers(accepted)).isTrue();
    }

    @Test
    void descriptorsArriveAsCopiesInTheirOrder() throws IOException {
        Descriptors.Ends socket = Descriptors.socketPair();
        int[] pipe = Descriptors.pipe();
        IntStream.of(socket.ours(), socket.theirs(), pipe[0], pipe[1]).forEach(this::closedLater);
        DescriptorPassing.send(socket.ours(), (byte) 1, pipe[1], socket.ours());
        int[] copies = IntStream.of(DescriptorPassing.receive(socket.theirs()))
                .map(this::closedLater)
                .toArray();
        assertThat(copies).hasSize(2).doesNotContain(pipe[1], socket.ours());
        assertThat(FileIdentity.of(copies[0]).isSameAs(FileIdentity.of(pipe[1])))
                .isTrue();
        assertThat(FileIdentity.of(copies[1]).isSameAs(FileIdentity.of(pipe[1])))
                .isFalse();
        assertThat(UnixSockets.peerOf(copies[0])).isEmpty();
    }

    @Test
    void tcpTalksToJavasOwnSocketsBothWays() throws IOException {
        InetAddress loopback = InetAddress.getByAddress(HexFormat.of().parseHex(Tcp.LOOPBACK));
        try (var server = new ServerSocket(0, 1, loopback);
                var in = DescriptorInput.owning(Tcp.connect(Tcp.LOOPBACK, server.getLocalPort()));
                var accepted = server.accept()) {
            accepted.getOutputStream().write(42);
            assertThat(in.read()).isEqualTo(42);
        }
        Tcp.Listener listener = Tcp.listen(Tcp.LOOPBACK);
        closedLater(listener.fd());
        try (var client = new Socket(loopback, listener.port())) {
            int fd = Descriptors.NONE;
            while (fd == Descriptors.NONE) {
                fd = Tcp.accept(listener);
            }
            new DescriptorOutput(closedLater(fd)).write(43);
            assertThat(client.getInputStream().read()).isEqualTo(43);
        }
    }
}
