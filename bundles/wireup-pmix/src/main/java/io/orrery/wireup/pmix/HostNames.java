package io.orrery.wireup.pmix;

import io.orrery.linux.process.ThisProcess;
import io.orrery.support.NodeList;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.WireupJob;
import java.util.HashMap;
import java.util.List;

/** The names of nodes as PMIx clients are told them. They compare them with gethostname, so none is {@code localhost}. */
final class HostNames {
    private HostNames() {}

    static List<String> of(WireupJob job) {
        return job.hostNames().stream().map(HostNames::real).toList();
    }

    static String here(WireupJob job) {
        return real(job.hostNames().get(job.node()));
    }

    /** A job of several nodes knows the name already. */
    private static String real(String name) {
        return NodeList.isLoopback(name) ? ThisProcess.hostName() : name;
    }

    /** Returns the nodes of another job, by the names that this job has for them. */
    static List<String> of(JobMap other, WireupJob job) {
        List<String> own = of(job);
        var real = new HashMap<String, String>();
        for (int node = 0; node < own.size(); node++) {
            real.put(job.map().nodes().get(node), own.get(node));
        }
        return other.nodes().stream().map(name -> real.getOrDefault(name, name)).toList();
    }
}
