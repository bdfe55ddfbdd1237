package com.example.campaign;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.launcher.Standalone;
import io.orrery.pmix.Scope;
import io.orrery.rank.Rank;

/** A rank that hears from its neighbour. */
public final class Worker {
    public static void main(String[] arguments) {
        try (Rank rank = Standalone.join()) {
            int next = (rank.rank() + 1) % rank.size();
            String address = Rank.componentKey("btl", "fabric", 1, 0);
            rank.put(Scope.GLOBAL, "greeting", ("hello from " + rank.rank()).getBytes(UTF_8));
            rank.fenceAsync().join();
            rank.send(address, new byte[] {(byte) (40 + rank.rank())}, true);
            rank.exchange();
            System.out.println(rank.rank() + " of " + rank.identity().localRanks() + " by " + rank.component() + ": "
                    + new String(rank.get(next, "greeting").orElseThrow(), UTF_8) + " at "
                    + rank.receive(next, address).orElseThrow()[0] + ", same node "
                    + rank.locality(next).sharesNode());
        }
    }
}
