package io.orrery.examples.ring;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.launcher.Standalone;
import io.orrery.rank.Rank;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.stream.IntStream;

/**
 * Ranks tell each other their socket addresses, connect in a ring, and pass a sum round it. The lowest rank on each
 * node is its leader. It runs unchanged under Orrery, Hydra, srun and mpirun.
 */
public final class Ring {
    private static final String ADDRESS = "ring.address";
    private static final int PATIENCE_MILLIS = 60_000;

    private Ring() {}

    public static void main(String[] arguments) throws IOException {
        try (Rank me = Standalone.join()) {
            // A job on one node needs no network.
            InetAddress here = me.identity().localRanks().size() == me.size()
                    ? InetAddress.getLoopbackAddress()
                    : InetAddress.getLocalHost();
            try (var server = new ServerSocket(0, 1, here)) {
                server.setSoTimeout(PATIENCE_MILLIS);
                me.send(ADDRESS, (here.getHostAddress() + " " + server.getLocalPort()).getBytes(UTF_8), false);
                me.exchange();
                int leader = IntStream.range(0, me.size())
                        .filter(peer -> me.locality(peer).sharesNode())
                        .min()
                        .orElseThrow();
                int leaders = sumRoundTheRing(me, server, leader == me.rank() ? 1 : 0);
                System.out.println("rank " + me.rank() + " follows " + leader + ", one of " + leaders + " leaders");
            }
            me.fence();
        }
    }

    /** Each rank passes on what it got, until every value has been everywhere. */
    private static int sumRoundTheRing(Rank me, ServerSocket server, int own) throws IOException {
        String[] address =
                new String(me.receive((me.rank() + 1) % me.size(), ADDRESS).orElseThrow(), UTF_8).split(" ");
        try (var next = new Socket(address[0], Integer.parseInt(address[1]));
                Socket previous = server.accept()) {
            previous.setSoTimeout(PATIENCE_MILLIS);
            var out = new DataOutputStream(next.getOutputStream());
            var in = new DataInputStream(previous.getInputStream());
            int sum = own;
            for (int step = 1, passing = own; step < me.size(); step++) {
                out.writeInt(passing);
                passing = in.readInt();
                sum += passing;
            }
            return sum;
        }
    }
}
