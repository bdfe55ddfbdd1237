package io.orrery.wireup.pmix;

import io.orrery.wireup.Universe;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Tells libpmix, and through it one job's ranks here, of the deaths that the job survives. Confined to the component's loop.
 *
 * <p>libpmix stops counting a client in open fences when its socket closes, and in later ones when it is deregistered. Deregistering it
 * sooner would close the socket unnoticed. So the order is: the socket, the registration, and then the event.
 */
final class DeadRanks {
    private static final int DIED_OF_SIGNAL = -402;
    private static final int EXITED_WITHOUT_FINALIZING = -200;
    private static final int WILDCARD = -2;
    private static final int CUSTOM_RANGE = 6;

    private record Death(String job, int rank, int status) {}

    private final WireupJob job;
    private final Collection<Relay> clients;
    private final Consumer<Control> toServer;

    /** The ranks here that libpmix takes for its clients. */
    private final BitSet joined = new BitSet();

    /** By name, this job and those that it has connected to. Its ranks know nothing of any other's. */
    private final Map<String, String> namespaces = new HashMap<>();

    private final List<Death> untold = new ArrayList<>();

    DeadRanks(WireupJob job, Collection<Relay> clients, Consumer<Control> toServer) {
        this.job = job;
        this.clients = clients;
        this.toServer = toServer;
    }

    void setJoined(int rank, boolean isJoined) {
        joined.set(rank, isJoined && job.survivesDeaths());
    }

    void onIntroduced(Universe.OtherJob other) {
        namespaces.put(other.name(), Namespaces.of(other));
        tell();
    }

    /** libpmix has closed a client's connection. */
    void onClosed(int rank) {
        if (rank >= 0 && joined.get(rank) && relaysOf(rank).isEmpty()) {
            joined.clear(rank);
            toServer.accept(Control.of(Control.Kind.DEREGISTER_CLIENT, Namespaces.of(job), rank, 0));
        }
        tell();
    }

    void onDied(String name, int rank, int signal) {
        untold.add(new Death(name, rank, signal != 0 ? DIED_OF_SIGNAL : EXITED_WITHOUT_FINALIZING));
        if (name.equals(job.name())) {
            namespaces.put(name, Namespaces.of(job));
            // A child that the rank has forked may keep its socket open.
            relaysOf(rank).forEach(Relay::hangUp);
        }
        tell();
    }

    private List<Relay> relaysOf(int rank) {
        return clients.stream().filter(client -> client.rank() == rank).toList();
    }

    private void tell() {
        for (Iterator<Death> each = untold.iterator(); each.hasNext(); ) {
            Death death = each.next();
            String namespace = namespaces.get(death.job());
            if (namespace != null
                    && (!death.job().equals(job.name())
                            || relaysOf(death.rank()).isEmpty())) {
                each.remove();
                List<Info> info = List.of(
                        Info.proc("pmix.evproc", namespace, death.rank()),
                        Info.proc("pmix.evrange", Namespaces.of(job), WILDCARD));
                toServer.accept(new Control(
                        Control.Kind.NOTIFY,
                        namespace,
                        death.rank(),
                        death.status(),
                        CUSTOM_RANGE,
                        List.of(Info.encode(info))));
            }
        }
    }
}
