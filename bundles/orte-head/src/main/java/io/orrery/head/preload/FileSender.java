package io.orrery.head.preload;

import io.orrery.mca.Settings;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Order;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Sends one launch's files to all its nodes, piece by piece. It stays a few pieces ahead of the slowest node, so no daemon holds more than
 * those, however large the files are. Confined to the event loop.
 */
public final class FileSender {
    static final int PIECE_BYTES = 512 * 1024;
    static final int WINDOW_PIECES = 4;

    /** Completes when every node has all. It fails if a file cannot be read. */
    public final CompletableFuture<Void> done = new CompletableFuture<>();

    private final int job;
    private final Executor loop;
    private final Executor workers;
    private final Consumer<Order> broadcast;
    private final BooleanSupplier wanted;
    private final Queue<SourceFile> unsent = new ArrayDeque<>();
    private final long[] storedByNode;

    /** For each piece on its way, by its number, how many nodes have yet to store it. */
    private final Map<Long, Integer> awaited = new HashMap<>();

    private long sent;
    private long offset;
    private boolean reading;

    /** @param wanted false once the launch has been called off */
    public FileSender(
            int job, int nodes, Executor loop, Executor workers, Consumer<Order> broadcast, BooleanSupplier wanted) {
        this.job = job;
        this.loop = loop;
        this.workers = workers;
        this.broadcast = broadcast;
        this.wanted = wanted;
        storedByNode = new long[nodes];
    }

    /** The files are sought only now, since a job that this one has waited for may have made them. */
    public void start(Settings settings, List<Launch.Command> programs) {
        offLoop(() -> SourceFile.findAll(settings, programs), unsent::addAll);
    }

    public void onStored(int node) {
        awaited.computeIfPresent(storedByNode[node]++, (piece, nodes) -> nodes == 1 ? null : nodes - 1);
        advance();
    }

    private void advance() {
        if (reading || done.isDone() || !wanted.getAsBoolean()) {
            return;
        }
        SourceFile file = unsent.peek();
        if (file == null && awaited.isEmpty()) {
            done.complete(null);
        } else if (file != null && awaited.size() < WINDOW_PIECES) {
            long from = offset;
            offLoop(() -> file.read(from, PIECE_BYTES), piece -> send(file, piece));
        }
    }

    private void send(SourceFile file, byte[] piece) {
        offset += piece.length;
        boolean last = offset == file.size();
        if (last) {
            unsent.remove();
            offset = 0;
        }
        awaited.put(sent++, storedByNode.length);
        broadcast.accept(new Order.Store(job, file.name(), last ? file.mode() : -1, ByteBuffer.wrap(piece)));
    }

    private <T> void offLoop(Supplier<T> work, Consumer<T> then) {
        reading = true;
        var unused = CompletableFuture.supplyAsync(work, workers)
                .thenAcceptAsync(
                        result -> {
                            if (wanted.getAsBoolean()) {
                                then.accept(result);
                                reading = false;
                                advance();
                            }
                        },
                        loop)
                .exceptionally(error -> {
                    done.completeExceptionally(error);
                    return null;
                });
    }
}
