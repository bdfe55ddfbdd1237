package io.orrery.wireup.pmi;

import io.orrery.base.ProblemException;
import io.orrery.pmi.ProcessMapping;
import io.orrery.wireup.JobMap;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the ranks of a job on one node share through PMI. */
final class SharedState {
    private static final String MAPPING_KEY = "PMI_process_mapping";

    final String jobName;
    final JobMap map;
    final int node;
    final KeyValueSpace keys = new KeyValueSpace();
    final KeyValueSpace nodeAttributes = new KeyValueSpace();

    /** The reply that each rank in the barrier is owed. */
    final Map<Integer, Effect.Reply> inBarrier = new TreeMap<>();

    /** The node attribute that each of these ranks waits for. */
    final Map<Integer, String> awaitedAttribute = new TreeMap<>();

    private @Nullable String mapping;

    final RemoteKeys remote;

    SharedState(String jobName, JobMap map, int node, boolean onDemand) {
        remote = new RemoteKeys(node, keys, onDemand);
        this.jobName = jobName;
        this.map = map;
        this.node = node;
    }

    List<Effect> get(String key, Function<@Nullable String, Effect> answer) {
        return key.equals(MAPPING_KEY) ? List.of(answer.apply(processMapping())) : remote.get(key, answer);
    }

    @Nullable
    String jobAttribute(String name) {
        return switch (name) {
            case MAPPING_KEY -> processMapping();
            case "universeSize" -> Integer.toString(map.universeSize());
            default -> null;
        };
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

    static ProblemException unsupported(int rank, String feature) {
        return new ProblemException(
                "rank " + rank + " asked for " + feature,
                "Orrery does not serve it",
                "start all programs together, as in: orrery run -n 1 a : -n 4 b");
    }
}
