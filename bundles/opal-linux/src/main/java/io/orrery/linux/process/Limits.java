package io.orrery.linux.process;

import static io.orrery.linux.libc.Libc.GLIBC;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orrery.support.ResourceLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The umask and resource limits that a process passes on to its children.
 *
 * @param umask negative to leave it as it is
 * @param soft by the names in {@link ResourceLimits#NAMES}; -1 for no limit. One that is missing stays as it is.
 */
public record Limits(int umask, Map<String, Long> soft) {
    public static final Limits INHERITED = new Limits(-1, Map.of());

    private static final int CLONE_FS = 0x200;

    public static Limits ofThisProcess() throws IOException {
        var soft = new HashMap<String, Long>();
        for (String resource : ResourceLimits.NAMES) {
            soft.put(resource, own(resource)[0]);
        }
        // umask() itself can only read it by changing it, under other threads' feet.
        String status = Files.readString(Path.of("/proc/self/status"), ISO_8859_1);
        int at = status.indexOf("Umask:") + "Umask:".length();
        return new Limits(
                Integer.parseInt(status.substring(at, status.indexOf('\n', at)).strip(), 8), soft);
    }

    /** Takes these as this process's own, as far as its hard limits allow. */
    public void apply() {
        swapUmask(umask);
        differences()
                .forEach((resource, limit) ->
                        GLIBC.setrlimit(ResourceLimits.NAMES.indexOf(resource), new long[] {limit, own(resource)[1]}));
    }

    /**
     * Returns the limits that are not this process's, as far as its hard limits allow. That on open files is never
     * lowered.
     */
    public Map<String, Long> differences() {
        var differences = new TreeMap<String, Long>();
        for (Map.Entry<String, Long> wanted : soft.entrySet()) {
            long[] own = own(wanted.getKey());
            long allowed = Long.compareUnsigned(wanted.getValue(), own[1]) < 0 ? wanted.getValue() : own[1];
            if (allowed != own[0] && !wanted.getKey().equals("nofile")) {
                differences.put(wanted.getKey(), allowed);
            }
        }
        return differences;
    }

    /** Gives the calling thread a umask and a directory of its own. Returns false under a container's filter that forbids this. */
    public static boolean detachUmask() {
        return GLIBC.unshare(CLONE_FS) == 0;
    }

    /** Sets the umask and returns the last; or, given a negative one, returns that. */
    public static int swapUmask(int umask) {
        return umask < 0 ? umask : GLIBC.umask(umask);
    }

    private static long[] own(String resource) {
        long[] limits = new long[2];
        GLIBC.getrlimit(ResourceLimits.NAMES.indexOf(resource), limits);
        return limits;
    }
}
