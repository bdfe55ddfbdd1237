package io.orrery.head.preload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.protocol.Order;
import io.orrery.testing.TestSettings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileSenderTest {
    @TempDir
    Path directory;

    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final List<Order.Store> sent = new ArrayList<>();
    private boolean wanted = true;
    private final FileSender sender =
            new FileSender(1, 2, tasks::add, tasks::add, order -> sent.add((Order.Store) order), () -> wanted);

    private void start(String files) {
        sender.start(TestSettings.of(Map.of("orte_preload_files", files), Map.of(), directory), List.of());
        settle();
    }

    private void settle() {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
    }

    private void store(int node, int pieces) {
        for (int i = 0; i < pieces; i++) {
            sender.onStored(node);
            settle();
        }
    }

    private byte[] writeLargeFile() throws IOException {
        byte[] content = new byte[5 * FileSender.PIECE_BYTES + 1];
        new Random(1).nextBytes(content);
        Files.write(directory.resolve("large"), content);
        return content;
    }

    @Test
    void itStaysOneWindowAheadOfTheSlowestNode() throws IOException {
        byte[] content = writeLargeFile();
        Files.setAttribute(directory.resolve("large"), "unix:mode", 0750);
        start("large");
        store(0, 4);
        assertThat(sent).hasSize(FileSender.WINDOW_PIECES);
        store(1, 6);
        store(0, 1);
        assertThat(sender.done).isNotDone();
        store(0, 1);

        assertThat(sender.done).isCompleted();
        assertThat(sent).map(Order.Store::mode).containsExactly(-1, -1, -1, -1, -1, 0750);
        var joined = ByteBuffer.allocate(content.length);
        sent.forEach(piece -> joined.put(piece.bytes()));
        assertThat(joined.flip()).isEqualTo(ByteBuffer.wrap(content));
    }

    @Test
    void onlyNamesBelowTheDirectoryKeepTheirPaths() throws IOException {
        Files.createDirectories(directory.resolve("a/b"));
        Files.createFile(directory.resolve("a/b/empty"));
        start("./a/," + directory.resolve("a/b") + ",../" + directory.getFileName() + "/a/b/empty");
        assertThat(sent).map(Order.Store::name).containsExactly("a/b/empty", "b/empty");
    }

    @Test
    void twoFilesOfOneNameAreRefused() throws IOException {
        Files.createDirectories(directory.resolve("a"));
        Files.createFile(directory.resolve("a/x"));
        Files.createFile(directory.resolve("x"));
        start("x," + directory.resolve("a/x"));
        assertThat(sent).isEmpty();
        assertThat(sender.done).isCompletedExceptionally();
        assertThatThrownBy(sender.done::join).hasMessageContaining("cannot preload both");
    }

    @Test
    void aFileThatChangesMeanwhileFails() throws IOException {
        writeLargeFile();
        start("large");
        Files.write(directory.resolve("large"), new byte[1], StandardOpenOption.APPEND);
        store(0, 1);
        store(1, 1);
        assertThat(sender.done).isCompletedExceptionally();
        assertThatThrownBy(sender.done::join).hasMessageContaining("changed while it was being sent");
    }

    @Test
    void aLaunchThatIsCalledOffGetsNoMore() throws IOException {
        writeLargeFile();
        start("large");
        wanted = false;
        store(0, 4);
        store(1, 4);
        assertThat(sent).hasSize(FileSender.WINDOW_PIECES);
    }
}
