package io.orrery.wireup.pmi;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.pmi.PmiException;
import io.orrery.pmi.PmiFormat;
import io.orrery.pmi.PmiMessage;
import io.orrery.pmi.PmiReader;
import io.orrery.support.Ranges;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Universe;
import io.orrery.wireup.Wait;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One node's share of a job's PMI service, without I/O: events go in, effects come out. */
final class PmiServer {
    private final SharedState state;
    private final Map<Integer, Connection> connections = new HashMap<>();
    private final BitSet endedRanks = new BitSet();
    private boolean exchanging;
    private boolean survivesDeaths;
    private boolean failed;

    /** One rank's side. Its version is unknown until init, and again after finalize: a script may run two programs. */
    private static final class Connection {
        final PmiReader reader = new PmiReader();

        @Nullable
        PmiFormat version;
    }

    PmiServer(String jobName, JobMap map, int node, boolean onDemand, Memory memory) {
        state = new SharedState(jobName, map, node, onDemand, memory);
    }

    void onSpawnedBy(Universe.Parent parent) {
        state.parentName = parent.name();
        parent.handover().forEach(state.keys::merge);
    }

    /** From now on a barrier does not wait for ranks that have ended. */
    void surviveDeaths() {
        survivesDeaths = true;
    }

    /** A rank of this job has died, on any node. */
    void onDied(int rank) {
        state.addDead(rank);
    }

    /** MPICH then leaves MPI_UNIVERSE_SIZE unset. */
    void makeUniverseInfinite() {
        state.universeSize = -1;
    }

    /** A rank that is restarted begins anew. */
    void onStarting(int rank) {
        endedRanks.clear(rank);
        connections.remove(rank);
        state.awaitedAttribute.remove(rank);
        state.partialSpawns.remove(rank);
    }

    List<Wait> waits() {
        return state.waits();
    }

    List<Effect> onBytes(int rank, byte[] bytes) {
        var effects = new ArrayList<Effect>();
        if (failed) {
            return effects;
        }
        Connection connection = connections.computeIfAbsent(rank, unseen -> new Connection());
        connection.reader.feed(bytes);
        try {
            for (PmiMessage request = next(connection); request != null; request = next(connection)) {
                effects.addAll(handle(rank, connection, request));
            }
            effects.addAll(advanceBarrier());
        } catch (PmiException e) {
            effects.add(fail(new Problem(
                    Headline.RANK_FAILED.with(rank, state.map.nodes().get(state.node) + " sent a bad PMI message"),
                    String.valueOf(e.getMessage()),
                    "check that nothing but its MPI library writes to the descriptor in PMI_FD")));
        } catch (ProblemException tooMuch) {
            effects.add(fail(tooMuch.problem()));
        }
        return effects;
    }

    /** All nodes have entered the barrier, each with one of these blocks. */
    List<Effect> onExchanged(List<byte[]> blocks) {
        blocks.forEach(state.remote::onContribution);
        exchanging = false;
        state.barriersDone++;
        List<Effect> releases = List.copyOf(state.inBarrier.values());
        state.inBarrier.clear();
        return releases;
    }

    List<Effect> onNodeMessage(PmiMessage message) {
        return state.remote.onMessage(message);
    }

    List<Effect> onEnded(int rank) {
        endedRanks.set(rank);
        connections.remove(rank);
        return failed ? List.of() : advanceBarrier();
    }

    private static @Nullable PmiMessage next(Connection connection) throws PmiException {
        return connection.reader.next(connection.version == null ? PmiFormat.V1 : connection.version);
    }

    private List<Effect> handle(int rank, Connection connection, PmiMessage request) throws PmiException {
        String command = request.command();
        if (!command.equals("abort")
                && (state.inBarrier.containsKey(rank) || state.awaitedAttribute.containsKey(rank))) {
            throw new PmiException("it sent " + PmiException.quote(command) + " before its last request was answered");
        }
        if (command.equals("init")) {
            return init(rank, connection, request.requireInt("pmi_version"));
        }
        PmiFormat version = connection.version;
        if (version == null && !command.equals("abort")) {
            throw new PmiException("it sent " + PmiException.quote(command) + " before init");
        }
        if (command.equals("finalize")) {
            connection.version = null;
        }
        return version == PmiFormat.V2 ? Pmi2.handle(rank, request, state) : Pmi1.handle(rank, request, state);
    }

    private static List<Effect> init(int rank, Connection connection, int version) throws PmiException {
        if (version != 1 && version != 2) {
            throw new PmiException("it asks for PMI version " + version + ", and only 1 and 2 exist");
        }
        connection.version = version == 1 ? PmiFormat.V1 : PmiFormat.V2;
        // Version 1.2 would promise barriers over groups.
        int subversion = version == 1 ? 1 : 0;
        return List.of(
                new Effect.Joined(rank),
                Pmi1.reply(rank, "response_to_init", "rc", 0, "pmi_version", version, "pmi_subversion", subversion));
    }

    private List<Effect> advanceBarrier() {
        if (exchanging || state.inBarrier.isEmpty()) {
            return List.of();
        }
        long excused = survivesDeaths
                ? endedRanks.stream()
                        .filter(rank -> !state.inBarrier.containsKey(rank))
                        .count()
                : 0;
        if (state.inBarrier.size() + excused == state.map.localSize(state.node)) {
            exchanging = true;
            return List.of(new Effect.Exchange(ByteBuffer.wrap(state.remote.contribution())));
        }
        if (endedRanks.isEmpty() || survivesDeaths) {
            return List.of();
        }
        var waiting = new BitSet();
        state.inBarrier.keySet().forEach(waiting::set);
        return List.of(fail(new Problem(
                Headline.BARRIER_STUCK.text(),
                "rank " + Ranges.format(waiting) + " waits in it, but rank " + Ranges.format(endedRanks) + " on "
                        + state.map.nodes().get(state.node) + " has exited",
                "make every rank run the same MPI programs")));
    }

    private Effect fail(Problem problem) {
        failed = true;
        return new Effect.Fail(problem);
    }
}
