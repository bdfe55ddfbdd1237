package io.orrery.head.campaign;

import io.orrery.api.JobSpec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Lets each job share what its environment has in common with the last one's. A job's own copy would be most of what it costs while it waits. */
final class Environments {
    private Map<String, String> last = Map.of();
    private Map<String, String> texts = Map.of();

    /** Returns a job that is equal to this one. Safe from any thread. */
    synchronized JobSpec share(JobSpec job) {
        if (!last.equals(job.environment())) {
            var variables = new LinkedHashMap<String, String>();
            job.environment()
                    .forEach((name, value) ->
                            variables.put(texts.getOrDefault(name, name), texts.getOrDefault(value, value)));
            var own = new HashMap<String, String>();
            variables.forEach((name, value) -> {
                own.put(name, name);
                own.put(value, value);
            });
            texts = own;
            last = job.toBuilder().environment(variables).build().environment();
        }
        return job.toBuilder().environment(last).build();
    }
}
