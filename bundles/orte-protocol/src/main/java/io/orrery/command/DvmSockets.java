package io.orrery.command;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Orrery;
import io.orrery.base.ProblemException;
import io.orrery.mca.Settings;

/** The service by which the bundle {@code orte-dvm} lets programs use the sockets of resident DVMs, from either end. */
public interface DvmSockets {
    /** The sockets of one embedded DVM. */
    interface Server {
        /** Returns the name that the DVM must have. */
        String name();

        /** Begins to answer the commands. */
        void serve(Dvm dvm, Settings settings);

        /** For a DVM that has closed or could not start: sees its clients off, and frees the name. */
        void close();
    }

    /** As {@link Orrery#connect}. */
    Dvm connect(String name);

    /**
     * Takes the DVM's name. Clients wait until it {@linkplain Server#serve serves}.
     *
     * @throws ProblemException if another DVM has it
     */
    Server listen(DvmSpec dvm);
}
