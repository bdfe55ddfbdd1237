package io.orrery.cli;

import io.orrery.base.RawText;
import io.orrery.command.Invocation;
import io.orrery.command.Invoker;
import io.orrery.linux.process.Limits;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.IntConsumer;

/** A process that a command line is typed in, with its streams in memory. */
public final class Terminal implements Invoker {
    public final ByteArrayOutputStream out = new ByteArrayOutputStream();
    /** Each write to standard error. */
    public final BlockingQueue<String> errors = new LinkedBlockingQueue<>();

    public final CompletableFuture<Void> suspended = new CompletableFuture<>();
    public final CompletableFuture<Integer> exited = new CompletableFuture<>();
    public final Set<Integer> caught = ConcurrentHashMap.newKeySet();
    private volatile IntConsumer receiver;

    public Invocation type(Path directory, String... words) {
        var err = new OutputStream() {
            @Override
            public void write(int value) {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                errors.add(RawText.decode(Arrays.copyOfRange(bytes, offset, offset + length)));
            }
        };
        return new Invocation(
                "run",
                List.of(words),
                Map.of("HOME", "/home/me"),
                directory,
                InputStream.nullInputStream(),
                out,
                err,
                false,
                this);
    }

    public void send(int signal) {
        receiver.accept(signal);
    }

    @Override
    public void onSignal(IntConsumer newReceiver) {
        receiver = newReceiver;
    }

    @Override
    public void catchSignal(int signal) {
        caught.add(signal);
    }

    @Override
    public int pid() {
        return 7;
    }

    @Override
    public void suspend() {
        suspended.complete(null);
    }

    @Override
    public void exit(int status) {
        exited.complete(status);
    }

    @Override
    public boolean errorIsTerminal() {
        return false;
    }

    @Override
    public Limits limits() {
        return Limits.INHERITED;
    }

    @Override
    public int terminalSize() {
        return 0;
    }

    @Override
    public String localPath(String path) {
        return path.replace("/dev/fd/", "/proc/7/fd/");
    }
}
