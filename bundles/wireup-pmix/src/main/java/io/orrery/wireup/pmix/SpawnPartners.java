package io.orrery.wireup.pmix;

import io.orrery.base.Problem;
import io.orrery.wireup.Universe;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.time.Duration;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Ends a job that would wait for a dead rank in MPI_Comm_spawn. Open MPI's two leaders publish and look up several names that begin with
 * the parent's port, and the one that waits takes no notice of the other's death. Confined to the component's loop.
 */
final class SpawnPartners {
    /** The answer may be on its way, if the partner published before it died. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private record Partner(String job, int rank) {}

    private final WireupJob job;
    private final Executor loop;
    private final RemoteData remote;
    private final Map<String, Partner> byPort = new HashMap<>();
    private final IdentityHashMap<CompletableFuture<Control>, Partner> waiting = new IdentityHashMap<>();

    SpawnPartners(WireupJob job, Executor loop, RemoteData remote) {
        this.job = job;
        this.loop = loop;
        this.remote = remote;
    }

    /** Returns the reply, once it has been noted. */
    CompletableFuture<Control> onSpawn(Control request, CompletableFuture<Control> reply) {
        Optional<String> port = Spawns.portOf(request);
        return !job.survivesDeaths() || port.isEmpty()
                ? reply
                : reply.whenCompleteAsync(
                        (answer, failure) -> {
                            if (failure == null && answer.value() == Status.SUCCESS) {
                                byPort.put(port.get(), new Partner(Namespaces.jobOf(answer.text()), 0));
                            }
                        },
                        loop);
    }

    /** Returns the reply. */
    CompletableFuture<Control> onLookup(Control request, CompletableFuture<Control> reply) {
        if (!job.survivesDeaths()) {
            return reply;
        }
        String name = Info.find(request.info(), "key").map(Info::text).orElse("");
        byPort.forEach((port, partner) -> {
            if (name.startsWith(port + ":")) {
                waiting.put(reply, partner);
            }
        });
        onDied();
        return reply.whenCompleteAsync(
                (answer, failure) -> {
                    waiting.remove(reply);
                    // Until its first lookup is answered, the head can call a spawned job off and let its parent go on.
                    job.parent().ifPresent(this::addParent);
                },
                loop);
    }

    private void addParent(Universe.Parent parent) {
        String port = parent.handover().getOrDefault(Spawns.PARENT_PORT, "");
        String rank = parent.handover().get(Spawns.PARENT_RANK);
        if (!port.isEmpty() && rank != null) {
            byPort.put(port, new Partner(parent.name(), Integer.parseInt(rank)));
        }
    }

    void onDied() {
        waiting.forEach((reply, partner) -> {
            if (remote.isDead(partner.job(), partner.rank())) {
                job.after(PATIENCE, () -> {
                    if (!reply.isDone()) {
                        job.fail(new Problem(
                                "a spawn cannot be completed",
                                "the rank that leads one of its two sides has died, and the other side would wait for it",
                                ""));
                    }
                });
            }
        });
    }
}
