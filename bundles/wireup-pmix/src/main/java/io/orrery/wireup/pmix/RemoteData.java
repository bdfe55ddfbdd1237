package io.orrery.wireup.pmix;

import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Carries one job's fences, and its ranks' requests for a peer's data, between the libpmix servers of its nodes.
 * Confined to the component's loop.
 */
final class RemoteData {
    private static final int NOT_FOUND = -46;

    private final WireupJob job;
    private final Executor loop;
    private final Consumer<Control> toServer;

    /** @param toServer holds messages until the job is registered there */
    RemoteData(WireupJob job, Executor loop, Consumer<Control> toServer) {
        this.job = job;
        this.loop = loop;
        this.toServer = toServer;
    }

    /** The payload starts with the ranks, of which there are {@code value}; none for the whole job. */
    void fence(Control request) {
        ByteBuffer payload = ByteBuffer.wrap(request.bytes());
        var ranks = new BitSet();
        for (int i = 0; i < request.value(); i++) {
            int rank = payload.getInt();
            if (!isRank(rank)) {
                toServer.accept(request.answer(NOT_FOUND, new byte[0]));
                return;
            }
            ranks.set(rank);
        }
        job.allgather(ranks, Arrays.copyOfRange(request.bytes(), payload.position(), payload.limit()), parts -> {
            var all = new ByteArrayOutputStream();
            parts.forEach(all::writeBytes);
            loop.execute(() -> toServer.accept(request.answer(0, all.toByteArray())));
        });
    }

    /** A rank here wants a remote peer's data. libpmix asks once for each peer, and keeps the answer. */
    void fetch(Control request) {
        if (isRank(request.rank())) {
            job.send(
                    job.map().nodeOf(request.rank()),
                    new Control(
                                    Control.Kind.LOOK_UP,
                                    request.namespace(),
                                    request.rank(),
                                    job.node(),
                                    request.token(),
                                    request.payload())
                            .encode());
        } else {
            toServer.accept(request.answer(NOT_FOUND, new byte[0]));
        }
    }

    /** The server here has found what another node asked for. */
    void found(Control found) {
        job.send(found.rank(), found.answer(found.value(), found.bytes()).encode());
    }

    /** A request or an answer from another node, which goes to the server as it is. */
    void onMessage(byte[] message) {
        new Control.Reader().feed(message).forEach(toServer);
    }

    private boolean isRank(int rank) {
        return rank >= 0 && rank < job.map().size();
    }
}
