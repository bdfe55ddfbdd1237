package io.orrery.pmi;

import com.sun.jna.Native;
import io.orrery.base.ProblemException;
import io.orrery.pmix.Identity;
import java.util.Map;
import java.util.Optional;

/** The PMI-2 calls that Slurm's library and Cray's have in common. */
public final class Pmi2Calls {
    public static final int VALUE_BYTES = 1024;

    /** A mapping can be far longer than a value. */
    private static final int ATTRIBUTE_BYTES = 1 << 20;

    private final CLibrary library;

    public Pmi2Calls(CLibrary library) {
        this.library = library;
    }

    /** Joins, and returns the size, the rank and the program's index. */
    public int[] init() {
        int[][] out = new int[4][1];
        library.call("PMI2_Init", out[0], out[1], out[2], out[3]);
        return new int[] {out[1][0], out[2][0], out[3][0]};
    }

    public boolean isInitialized() {
        return library.status("PMI2_Initialized") != 0;
    }

    public Identity identity(int rank, int size, int program, int universeSize) {
        byte[] job = new byte[VALUE_BYTES];
        library.call("PMI2_Job_GetId", job, job.length);
        String mapping = attribute("PMI_process_mapping")
                .orElseThrow(() -> new ProblemException(
                        "the launcher does not say where the ranks are",
                        "the job has no attribute PMI_process_mapping",
                        ""));
        return new Identity(
                Native.toString(job),
                rank,
                size,
                program,
                universeSize,
                ProcessMapping.neighbours(mapping, rank, size),
                Map.of());
    }

    public Optional<String> attribute(String name) {
        byte[] value = new byte[ATTRIBUTE_BYTES];
        int[] found = new int[1];
        library.call("PMI2_Info_GetJobAttr", name, value, value.length, found);
        return found[0] == 0 ? Optional.empty() : Optional.of(Native.toString(value));
    }

    public void publish(String service, String port) {
        library.call("PMI2_Nameserv_publish", service, null, port);
    }

    /** The library does not tell a missing name from a failure. */
    public Optional<String> lookup(String service) {
        byte[] port = new byte[VALUE_BYTES];
        boolean found = library.status("PMI2_Nameserv_lookup", service, null, port, port.length) == 0 && port[0] != 0;
        return found ? Optional.of(Native.toString(port)) : Optional.empty();
    }

    public void unpublish(String service) {
        library.call("PMI2_Nameserv_unpublish", service, null);
    }

    /** PMI-2 carries no status, so it goes in the message. */
    public void abort(int status, String message) {
        library.status("PMI2_Abort", 1, message + " (status " + status + ")");
    }

    public void close() {
        library.call("PMI2_Finalize");
    }
}
