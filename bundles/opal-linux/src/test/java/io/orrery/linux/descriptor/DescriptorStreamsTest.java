package io.orrery.linux.descriptor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class DescriptorStreamsTest {
    @Test
    void moreThanAPipeHoldsArrivesWholeAndInOrder() throws Exception {
        byte[] bytes = new byte[1 << 20];
        new Random(1).nextBytes(bytes);
        int[] pipe = Descriptors.pipe();
        var writing = new FutureTask<>(() -> {
            try (var out = DescriptorOutput.owning(pipe[1])) {
                out.write(bytes, 1, bytes.length - 1);
            }
            return true;
        });
        new Thread(writing).start();
        try (var in = DescriptorInput.owning(pipe[0])) {
            assertThat(in.readAllBytes()).isEqualTo(Arrays.copyOfRange(bytes, 1, bytes.length));
        }
        assertThat(writing.get()).isTrue();
    }

    @Test
    void closingEndsAWriteThatNobodyReads() throws Exception {
        int[] pipe = Descriptors.pipe();
        try (var in = DescriptorInput.owning(pipe[0]);
                var out = DescriptorOutput.owning(pipe[1])) {
            var writing = new FutureTask<>(() -> {
                out.write(new byte[4 << 20]);
                return true;
            });
            new Thread(writing).start();
            assertThat(in.read()).isZero();
            out.close();
            assertThatThrownBy(writing::get).hasCauseInstanceOf(ClosedChannelException.class);
        }
    }

    @Test
    void aReaderThatHasGoneShowsAsAClosedChannel() throws IOException {
        for (Descriptors.Ends ends : List.of(Descriptors.pipeToChild(), Descriptors.socketPair())) {
            Descriptors.close(ends.theirs());
            try (var out = DescriptorOutput.owning(ends.ours())) {
                assertThatThrownBy(() -> out.write(1)).isInstanceOf(ClosedChannelException.class);
            }
        }
    }

    @Test
    void aTerminalKeepsItsSizeAndLeavesLineEndsAlone() throws IOException {
        int size = (80 << 16) | 24;
        Descriptors.Ends terminal = Descriptors.terminalFromChild(size);
        try (var in = DescriptorInput.owning(terminal.ours());
                var out = DescriptorOutput.owning(terminal.theirs())) {
            assertThat(Descriptors.isTerminal(terminal.theirs())).isTrue();
            assertThat(Descriptors.terminalSize(terminal.theirs())).isEqualTo(size);
            out.write("a\nb".getBytes(UTF_8));
            assertThat(in.readNBytes(3)).asString(UTF_8).isEqualTo("a\nb");
        }
    }
}
