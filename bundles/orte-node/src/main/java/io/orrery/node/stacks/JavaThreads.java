package io.orrery.node.stacks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.linux.Signals;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.linux.process.ThisProcess;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Asks a HotSpot JVM for its threads, through the socket that jstack uses. That needs no JDK on the node, no second JVM
 * for each rank, and no right to trace.
 */
final class JavaThreads {
    /** The protocol's version, the command, and its three arguments. */
    private static final String REQUEST = String.join("\0", "1", "threaddump", "", "", "", "");

    private static final Duration RECHECK = Duration.ofMillis(20);
    private static final int MAX_DUMP_BYTES = 4 << 20;

    private JavaThreads() {}

    /** Returns none if it is no JVM, or does not answer. */
    static List<String> mainFrames(RankTarget target, Duration limit) {
        // SIGQUIT would kill a JVM that runs with -Xrs, or has only just started.
        if (!target.isJava() || target.isStopped() || target.isTraced() || !target.catches(Signals.QUIT)) {
            return List.of();
        }
        long deadline = System.nanoTime() + limit.toNanos();
        Path tmp = Path.of("/proc/" + target.pid() + "/root/tmp");
        Path socket = tmp.resolve(".java_pid" + target.ownPid());
        try {
            if (Files.exists(socket)) {
                return ask(socket, deadline);
            }
            try {
                openSocket(target, tmp.resolve(".attach_pid" + target.ownPid()), socket, deadline);
                return ask(socket, deadline);
            } finally {
                // A JVM that is killed would leave it behind. It makes another when it is asked again.
                Files.deleteIfExists(socket);
            }
        } catch (IOException e) {
            return List.of();
        }
    }

    /** A JVM that finds the trigger when it gets SIGQUIT opens its socket, and prints nothing. */
    private static void openSocket(RankTarget target, Path trigger, Path socket, long deadline) throws IOException {
        Files.createFile(trigger);
        try {
            ProcessGroups.signalOne(target.pid(), Signals.QUIT);
            while (!Files.exists(socket) && System.nanoTime() - deadline < 0 && !target.hasEnded()) {
                LockSupport.parkNanos(RECHECK.toNanos());
            }
        } finally {
            Files.deleteIfExists(trigger);
        }
    }

    private static List<String> ask(Path socket, long deadline) throws IOException {
        // Anyone can make a file in /tmp.
        if (!Files.getAttribute(socket, "unix:uid", LinkOption.NOFOLLOW_LINKS).equals(ThisProcess.userId())) {
            return List.of();
        }
        try (SocketChannel jvm = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            jvm.write(ByteBuffer.wrap(REQUEST.getBytes(UTF_8)));
            // A JVM that cannot reach a safepoint never answers.
            CompletableFuture.delayedExecutor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS, Runnable::run)
                    .execute(() -> hangUp(jvm));
            return FrameNames.ofJava(new String(Channels.newInputStream(jvm).readNBytes(MAX_DUMP_BYTES), UTF_8));
        }
    }

    private static void hangUp(SocketChannel jvm) {
        try {
            jvm.close();
        } catch (IOException e) {
            // The read ends all the same.
        }
    }
}
