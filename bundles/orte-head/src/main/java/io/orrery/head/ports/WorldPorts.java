package io.orrery.head.ports;

import static java.util.Objects.requireNonNull;

import io.orrery.protocol.Order;
import io.orrery.protocol.PortRange;
import io.orrery.protocol.Report;
import io.orrery.wireup.Universe;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;

/** The ports that one world holds, and its searches for more. A world that asks for none costs no message. Confined to the event loop. */
public final class WorldPorts {
    private final Universe.OtherJob world;
    private final PortPool pool;
    private final Consumer<Order> broadcast;
    private final List<Integer> reserved;
    private final Map<String, PortSearch> searchByPurpose = new HashMap<>();

    /** @param broadcast must not call back before it returns */
    public WorldPorts(Universe.OtherJob world, PortPool pool, Consumer<Order> broadcast) {
        this.world = world;
        this.pool = pool;
        this.broadcast = broadcast;
        reserved = pool.reserve();
    }

    /** Returns ports that no other job has, though nothing says that they are free on the nodes. */
    public List<Integer> reserved() {
        return reserved;
    }

    public void onWanted(Report.PortsWanted wish) {
        if (!searchByPurpose.containsKey(wish.purpose())) {
            var search = new PortSearch(
                    wish,
                    wish.purpose().equals(PortRange.FOR_WIREUP) ? reserved : List.of(),
                    world.map().nodes(),
                    pool,
                    // The name differs from launcher to launcher.
                    new Random(Objects.hash(world.name(), wish.purpose())),
                    broadcast);
            searchByPurpose.put(wish.purpose(), search);
            search.start();
        }
    }

    public void onClaimed(int node, Report.PortsClaimed claimed) {
        requireNonNull(searchByPurpose.get(claimed.purpose())).onClaimed(node, claimed.refused());
    }

    public void release() {
        pool.giveBack(reserved);
        for (PortSearch search : searchByPurpose.values()) {
            search.release();
        }
    }
}
