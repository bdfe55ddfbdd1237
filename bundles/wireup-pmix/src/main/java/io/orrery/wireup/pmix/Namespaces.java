package io.orrery.wireup.pmix;

import io.orrery.wireup.Universe;
import io.orrery.wireup.WireupJob;

/** A job's name in PMIx. libpmix believes whatever user a TCP client claims to be, so the name ends in a secret. */
final class Namespaces {
    private Namespaces() {}

    static String of(WireupJob job) {
        return job.name() + "-" + job.secret();
    }

    static String of(Universe.OtherJob job) {
        return job.name() + "-" + job.secret();
    }

    static String jobOf(String namespace) {
        return namespace.substring(0, Math.max(0, namespace.lastIndexOf('-')));
    }
}
