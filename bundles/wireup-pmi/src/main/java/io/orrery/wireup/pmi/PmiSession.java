package io.orrery.wireup.pmi;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.pmi.PmiException;
import io.orrery.pmi.PmiFormat;
import io.orrery.pmi.PmiMessage;
import io.orrery.pmi.PmiReader;
import io.orrery.support.UniverseSize;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Wait;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.io.File;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Connects a job's {@link PmiServer} to the ranks' sockets and to the node. */
final class PmiSession implements Wireup.Session {
    static final Variable<Boolean> SHARE_TOPOLOGY = Variable.of(
            "wireup_pmi_share_topology",
            ValueType.BOOL,
            true,
            "Give MPICH's ranks a file of the node's hardware, so that they need not each examine it");

    private final WireupJob job;
    private final PmiServer server;
    private final Map<Integer, RankSetup.Socket> sockets = new HashMap<>();
    private boolean anyJoined;

    PmiSession(WireupJob job) {
        this.job = job;
        server = new PmiServer(job.name(), job.map(), job.node(), job.fetchesOnDemand(), new Memory() {
            @Override
            public void hold(long bytes) {
                job.holdMemory(bytes);
            }

            @Override
            public void release(long bytes) {
                job.releaseMemory(bytes);
            }
        });
        job.parent().ifPresent(server::onSpawnedBy);
        if (job.survivesDeaths()) {
            server.surviveDeaths();
        }
        if (UniverseSize.isInfinite(job.settings())) {
            server.makeUniverseInfinite();
        }
    }

    @Override
    public void prepare(RankSetup setup) {
        int rank = setup.rank();
        server.onStarting(rank);
        if (job.parent().isPresent()) {
            setup.set("PMI_SPAWNED", "1");
        }
        sockets.put(rank, setup.connect("PMI_FD", bytes -> apply(server.onBytes(rank, bytes))));
        // MPICH 5 aborts if it is offered both PMI and PMIx and is not told which to use.
        setup.setDefault("MPIR_CVAR_PMI_VERSION", "1");
        if (job.isOversubscribed()) {
            // Otherwise Intel MPI and MPICH 5 spin while they wait, and keep their peers from the CPU.
            setup.setDefault("I_MPI_THREAD_YIELD", "2");
            setup.setDefault("MPIR_CVAR_CH4_PROGRESS_THROTTLE", "1");
            setup.setDefault("MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT", "16");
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
    public void died(String name, int rank, int code, int signal) {
        if (name.equals(job.name())) {
            server.onDied(rank);
        }
    }

    @Override
    public void onMessage(int node, byte[] message) {
        apply(server.onNodeMessage(decode(message)));
    }

    /** Nodes fetch from each other with PMI-2 messages, whose framing any text survives. */
    private static PmiMessage decode(byte[] message) {
        var reader = new PmiReader();
        reader.feed(message);
        try {
            return requireNonNull(reader.next(PmiFormat.V2));
        } catch (PmiException e) {
            throw new IllegalStateException("another node sent what this one would not", e);
        }
    }

    @Override
    public List<Wait> waits() {
        return server.waits();
    }

    @Override
    public void close() {
        if (anyJoined) {
            removeMpichSegment();
        }
    }

    /** MPICH 5 leaves 3 MB of shared memory when its ranks are killed, named by the FNV-1a hash of the job's name. */
    private void removeMpichSegment() {
        int hash = 0x811c9dc5;
        for (byte b : job.name().getBytes(US_ASCII)) {
            hash = (hash ^ b) * 0x01000193;
        }
        new File("/dev/shm/mpich_shm_" + Integer.toHexString(hash) + "_0").delete();
    }

    private void shareTopology(Effect.ShareTopology share) {
        Consumer<Optional<Path>> reply = file -> apply(List.of(share.answer()
                .apply(file.map(Path::toString).filter(PmiSession::fitsAValue).orElse(null))));
        if (job.settings().get(SHARE_TOPOLOGY)) {
            job.topologyFile(reply);
        } else {
            reply.accept(Optional.empty());
        }
    }

    private static boolean fitsAValue(String path) {
        return path.matches("[\\w/.@+-]{1,900}");
    }

    private void apply(List<Effect> effects) {
        for (Effect effect : effects) {
            if (effect instanceof Effect.Reply reply) {
                RankSetup.Socket socket = sockets.get(reply.rank());
                if (socket != null) {
                    socket.send(reply.format().encode(reply.message()));
                }
            } else if (effect instanceof Effect.Consult consult) {
                var unused = consult.question().apply(job.universe()).thenAccept(reply -> apply(List.of(reply)));
            } else if (effect instanceof Effect.ShareTopology share) {
                shareTopology(share);
            } else if (effect instanceof Effect.Joined joined) {
                anyJoined = true;
                job.joined(joined.rank());
            } else if (effect instanceof Effect.Finalized finalized) {
                job.finalized(finalized.rank());
            } else if (effect instanceof Effect.Abort abort) {
                job.abort(abort.rank(), abort.status(), abort.message());
            } else if (effect instanceof Effect.Fail fail) {
                job.fail(fail.problem());
            } else if (effect instanceof Effect.Send send) {
                job.send(send.node(), PmiFormat.V2.encode(send.message()));
            } else if (effect instanceof Effect.Exchange exchange) {
                job.allgather(new BitSet(), exchange.puts().array(), blocks -> apply(server.onExchanged(blocks)));
            }
        }
    }
}
