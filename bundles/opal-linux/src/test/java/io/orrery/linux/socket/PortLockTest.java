package io.orrery.linux.socket;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

class PortLockTest {
    @Test
    void aPortInUseIsRefusedAndALockedOneIsLeftForItsRank() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        int port;
        try (var other = new ServerSocket(0, 1, loopback)) {
            port = other.getLocalPort();
            assertThat(PortLock.tryTake(port)).isEmpty();
        }
        try (PortLock lock = PortLock.tryTake(port).orElseThrow()) {
            assertThat(PortLock.tryTake(port)).isEmpty();
            new ServerSocket(port, 1, loopback).close();
        }
        PortLock.tryTake(port).orElseThrow().close();
    }
}
