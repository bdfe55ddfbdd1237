package io.orrery.wireup.pmi;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;

/** Connects a job's {@link PmiServer} to the ranks' sockets and to the node. */
final class PmiSession implements Wireup.Session {
    private final WireupJob job;
    private final PmiServer server;
    private final Map<Integer, RankSetup.Socket> sockets = new HashMap<>();

    PmiSession(WireupJob job) {
        this.job = job;
        server = new PmiServer(job.name(), job.map(), job.node());
    }

    @Override
    public void prepare(RankSetup setup) {
        int rank = setup.rank();
        sockets.put(rank, setup.connect("PMI_FD", bytes -> apply(server.onBytes(rank, bytes))));
        // MPICH 5 aborts if it is offered both PMI and PMIx and is not told which to use.
        setup.setDefault("MPIR_CVAR_PMI_VERSION", "1");
        if (job.isOversubscribed()) {
            // Intel MPI spins while it waits, unless it is told that CPUs are short.
            setup.setDefault("I_MPI_THREAD_YIELD", "1");
        }
    }

    @Override
    public int descriptorsPerRank() {
        return 1;
    }

    @Override
    public void ended(int rank) {
        sockets.remove(rank);
        apply(server.onEnded(rank));
    }

    @Override
    public void close() {}

    private void apply(List<Effect> effects) {
        for (Effect effect : effects) {
            if (effect instanceof Effect.Reply reply) {
                RankSetup.Socket socket = sockets.get(reply.rank());
                if (socket != null) {
                    socket.send(reply.format().encode(reply.message()));
                }
            } else if (effect instanceof Effect.Joined joined) {
                job.joined(joined.rank());
            } else if (effect instanceof Effect.Finalized finalized) {
                job.finalized(finalized.rank());
            } else if (effect instanceof Effect.Abort abort) {
                job.abort(abort.rank(), abort.status(), abort.message());
            } else if (effect instanceof Effect.Fail fail) {
                job.fail(fail.problem());
            } else {
                apply(server.onExchanged(Map.of()));
            }
        }
    }
}
