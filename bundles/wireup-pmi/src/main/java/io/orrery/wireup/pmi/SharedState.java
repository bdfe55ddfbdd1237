package io.orrery.wireup.pmi;

import io.orrery.pmi.PmiException;
import io.orrery.pmi.ProcessMapping;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Wait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the ranks of a job on one node share through PMI. */
final class SharedState {
    private static final String MAPPING_KEY = "PMI_process_mapping";

    private static final String DEAD_KEY = "PMI_dead_processes";

    final String jobName;
    final JobMap map;
    final int node;
    final KeyValueSpace keys;
    final KeyValueSpace nodeAttributes;

    /** The reply that each rank in the barrier is owed. */
    final Map<Integer, Effect.Reply> inBarrier = new TreeMap<>();

    /** The node attribute that each of these ranks waits for. */
    final Map<Integer, String> awaitedAttribute = new TreeMap<>();

    final Map<Integer, Pmi1.PartialSpawn> partialSpawns = new HashMap<>();

    /** Empty unless the job was spawned. */
    String parentName = "";

    /** As the ranks are told it: -1 for none. */
    int universeSize;

    int barriersDone;
    private @Nullable String mapping;

    /** In the order of their deaths, with commas, as Hydra lists them. */
    private String deadRanks = "";

    final RemoteKeys remote;

    SharedState(String jobName, JobMap map, int node, boolean onDemand, Memory memory) {
        keys = new KeyValueSpace(memory);
        nodeAttributes = new KeyValueSpace(memory);
        remote = new RemoteKeys(node, keys, onDemand, memory);
        this.jobName = jobName;
        this.map = map;
        universeSize = map.universeSize();
        this.node = node;
    }

    List<Effect> get(String key, Function<@Nullable String, Effect> answer) {
        return switch (key) {
            case MAPPING_KEY -> List.of(answer.apply(processMapping()));
            case DEAD_KEY -> List.of(answer.apply(deadRanks));
            case "PMI_hwloc_xmlfile" -> List.of(new Effect.ShareTopology(answer));
            default -> remote.get(key, answer);
        };
    }

    @Nullable
    String jobAttribute(String name) {
        return switch (name) {
            case MAPPING_KEY -> processMapping();
            case DEAD_KEY -> deadRanks;
            case "universeSize" -> Integer.toString(universeSize);
            default -> null;
        };
    }

    /** Deaths that no longer fit in a value are left out. */
    void addDead(int rank) {
        if (deadRanks.length() < KeyValueSpace.MAX_VALUE_BYTES - 64) {
            deadRanks += (deadRanks.isEmpty() ? "" : ",") + rank;
        }
    }

    /** A mapping too long for a value is left out; the libraries then compare host names. */
    private @Nullable String processMapping() {
        if (mapping == null) {
            int[] nodeOfRank = new int[map.size()];
            Arrays.setAll(nodeOfRank, map::nodeOf);
            mapping = ProcessMapping.encode(nodeOfRank);
        }
        return mapping.length() < KeyValueSpace.MAX_VALUE_BYTES - 64 ? mapping : null;
    }

    List<Wait> waits() {
        var waits = new ArrayList<Wait>();
        if (!inBarrier.isEmpty()) {
            var arrived = new BitSet();
            inBarrier.keySet().forEach(arrived::set);
            waits.add(Wait.forAll("PMI barrier " + (barriersDone + 1), map, arrived));
        }
        var byKey = new TreeMap<String, BitSet>();
        awaitedAttribute.forEach(
                (rank, key) -> byKey.computeIfAbsent(key, first -> new BitSet()).set(rank));
        byKey.forEach((key, ranks) -> waits.add(
                new Wait("a read of the PMI node attribute " + PmiException.quote(key), new BitSet(), ranks)));
        return waits;
    }
}
