package io.orrery.wireup.pmix;

import io.orrery.linux.SystemError;
import io.orrery.linux.loop.EventLoop;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.Problems;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.ServerMain;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;

/** The server processes, and the event loop that talks to them and relays their clients. */
final class Servers implements AutoCloseable {
    static final Variable<Integer> JOBS_PER_SERVER = Variable.of(
                    "wireup_pmix_jobs_per_server",
                    ValueType.intBetween(1, Integer.MAX_VALUE),
                    1000,
                    "After so many jobs libpmix's server, which leaks with each, is replaced")
            .atLevel(6);

    private static final int SPARE_ENTRANCES = 16;

    /**
     * Returns what jobs that share a server must agree in. It is no record, whose first comparison would take 20 ms.
     *
     * @param version that of the clients, where it decides which library is the first; else 0
     */
    private static String choiceOf(List<String> libraries, int version, Settings settings) {
        return libraries + " " + version + " " + ServerCommand.sharesTopology(settings);
    }

    /** Work for a job runs behind its session's guard, and work for a server behind that one's. The rest harms no job. */
    final EventLoop loop = new EventLoop(
            "orrery-pmix", bug -> Problems.log("the wireup component pmix failed\n" + Problems.traceOf(bug)));

    /** The one that gets new jobs, for each choice of library. */
    private final Map<String, ServerProcess> current = new HashMap<>();

    /** The jobs on this node by namespace, whether or not a server knows them yet. */
    final Map<String, PmixSession> sessions = new ConcurrentHashMap<>();

    private final Set<ServerProcess> running = new HashSet<>();

    private final Queue<Entrance> spareEntrances = new ArrayBlockingQueue<>(SPARE_ENTRANCES);

    Servers() throws SystemError {}

    Entrance entrance() throws SystemError {
        Entrance spare = spareEntrances.poll();
        return spare != null ? spare : new Entrance(loop);
    }

    void keep(Entrance unused) {
        if (!spareEntrances.offer(unused)) {
            unused.close();
        }
    }

    ServerProcess serverFor(WireupJob job, int clientVersion) throws IOException {
        List<String> libraries = ServerCommand.libraries(job.settings(), clientVersion);
        String choice = choiceOf(
                libraries, libraries.get(0).equals(ServerMain.RANKS_LIBRARY) ? clientVersion : 0, job.settings());
        ServerProcess server = current.get(choice);
        if (server != null
                && running.contains(server)
                && server.jobsServed() < job.settings().get(JOBS_PER_SERVER)) {
            return server;
        }
        if (server != null) {
            server.retire();
        }
        server = new ServerProcess(loop, new ServerCommand(job, libraries), running::remove);
        running.add(server);
        current.put(choice, server);
        return server;
    }

    @Override
    public void close() {
        loop.execute(() -> {
            for (ServerProcess server : List.copyOf(running)) {
                server.stop();
            }
        });
        loop.close();
    }
}
