package io.orrery.support;

import io.orrery.base.RawText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The environment variables that describe a host or a login, and so must not travel to another node. */
public final class NodeVariables {
    private static final List<String> PREFIXES = List.of("SSH_", "SLINGSHOT_", "XDG_SESSION_", "SLURM_TOPOLOGY_");
    private static final Set<String> NAMES = Set.of(
            "HOSTNAME",
            "HOST",
            "CUDA_VISIBLE_DEVICES",
            "ROCR_VISIBLE_DEVICES",
            "GPU_DEVICE_ORDINAL",
            "ZE_AFFINITY_MASK",
            "XDG_RUNTIME_DIR",
            "DBUS_SESSION_BUS_ADDRESS",
            "KRB5CCNAME",
            "SLURMD_NODENAME",
            "SLURM_NODEID",
            "SLURM_CPUS_ON_NODE");
    private static final Set<String> OF_THE_ACCOUNT = Set.of("USER", "LOGNAME", "HOME");

    private NodeVariables() {}

    /** Returns a changeable copy without them. */
    public static Map<String, String> without(Map<String, String> environment) {
        var rest = new LinkedHashMap<>(environment);
        rest.keySet().removeIf(NodeVariables::isOne);
        return rest;
    }

    /** Returns the launcher's environment, with this node's own in place of its. This may block. */
    public static Map<String, String> forThisNode(
            Map<String, String> launcher, Map<String, String> own, String hostName, boolean otherAccount) {
        Map<String, String> merged = without(launcher);
        own.forEach((name, value) -> {
            if (isOne(name) || (otherAccount && OF_THE_ACCOUNT.contains(name))) {
                merged.put(name, value);
            }
        });
        // A scheduler may have made the job's TMPDIR on the first node only.
        if (launcher.containsKey("TMPDIR") && !isDirectory(launcher.get("TMPDIR"))) {
            merged.compute("TMPDIR", (name, missing) -> isDirectory(own.get(name)) ? own.get(name) : null);
        }
        // ssh -X has made a display for this node's windows.
        if (own.containsKey("SSH_CONNECTION") && own.containsKey("DISPLAY")) {
            merged.put("DISPLAY", own.get("DISPLAY"));
        }
        // Only an interactive shell sets these, and none started the daemon.
        for (String name : List.of("HOSTNAME", "HOST")) {
            if (launcher.containsKey(name)) {
                merged.put(name, hostName);
            }
        }
        return merged;
    }

    /** A relative name is taken on trust, since it starts from each rank's directory. */
    private static boolean isDirectory(@Nullable String name) {
        return name != null && (!name.startsWith("/") || Files.isDirectory(RawText.resolve(Path.of("/"), name)));
    }

    private static boolean isOne(String name) {
        return NAMES.contains(name) || PREFIXES.stream().anyMatch(name::startsWith);
    }
}
