package io.orrery.wireup.pmix;

import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A fence or a connect, as libpmix passes it on once all participants among its clients have entered.
 *
 * @param ranks by namespace; empty for all of a job's
 */
record Gathering(Control request, Map<String, BitSet> ranks) {
    private static final int WILDCARD = -2;

    /** Returns nothing if a rank cannot be one. */
    static Optional<Gathering> of(Control request) {

        var ranks = new TreeMap<String, BitSet>();
        var whole = new HashSet<String>();
        for (Info proc : request.info()) {
            BitSet its = ranks.computeIfAbsent(proc.text(), first -> new BitSet());
            if (proc.number() == WILDCARD) {
                whole.add(proc.text());
            } else if (proc.number() >= 0) {
                its.set(proc.number());
            } else {
                return Optional.empty();
            }
        }
        whole.forEach(namespace -> ranks.put(namespace, new BitSet()));
        return Optional.of(new Gathering(request, ranks));
    }

    /** Returns what the participants here bring. */
    byte[] data() {
        return request.parts().get(1);
    }

    boolean hasRanksOn(WireupJob job) {
        BitSet its = ranks.get(Namespaces.of(job));
        return its != null
                && (its.isEmpty() || IntStream.of(job.map().ranksOn(job.node())).anyMatch(its::get));
    }
}
