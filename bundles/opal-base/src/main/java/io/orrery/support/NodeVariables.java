package io.orrery.support;

import io.orrery.base.RawText;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringTokenizer;
import org.jspecify.annotations.Nullable;

/** The environment variables that describe a host or a login, and so must not travel to another node. */
public final class NodeVariables {
    public static final Variable<String> OF_THE_SITE = Variable.of(
                    "plm_base_node_envars",
                    ValueType.parsedBy("names such as SCRATCH,NIC_*", NodeVariables::checked),
                    "",
                    "More environment variables that ranks take from their own node, and not from the launcher. A name may end in *")
            .atLevel(4)
            .with(Variable.Flag.PER_DVM);

    private static final String OF_A_LOGIN =
            "HOSTNAME HOST SSH_* XDG_SESSION_* XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS KRB5CCNAME";
    private static final String OF_GPUS =
            "CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK";
    private static final String OF_SLINGSHOT = "SLINGSHOT_* FI_CXI_COLL_* FI_CXI_HWCOLL_*";

    /** They are here and not in Slurm's plm component, because ssh may start the daemons of a Slurm job too. */
    private static final String OF_SLURM = "SLURMD_NODENAME SLURM_NODEID SLURM_TOPOLOGY_* SLURM_CPUS_ON_NODE"
            + " SLURM_GPUS_ON_NODE SLURM_SHARDS_ON_NODE SLURM_JOB_GPUS SLURM_STEP_GPUS";

    private static final List<String> OF_THE_ACCOUNT = List.of("USER", "LOGNAME", "HOME");

    private final Set<String> names = new HashSet<>();
    private final List<String> prefixes = new ArrayList<>();

    /** @param settings the virtual machine's, where the site names more */
    public static NodeVariables of(Settings settings, Collection<String> ofLauncher) {
        return new NodeVariables(settings.get(OF_THE_SITE), ofLauncher);
    }

    NodeVariables(String ofSite, Collection<String> ofLauncher) {
        List<String> patterns = split(String.join(" ", OF_A_LOGIN, OF_GPUS, OF_SLINGSHOT, OF_SLURM, ofSite));
        patterns.addAll(ofLauncher);
        for (String pattern : patterns) {
            if (pattern.endsWith("*")) {
                prefixes.add(pattern.substring(0, pattern.length() - 1));
            } else {
                names.add(pattern);
            }
        }
    }

    private static List<String> split(String list) {
        var words = new ArrayList<String>();
        for (var tokens = new StringTokenizer(list, ", \t"); tokens.hasMoreTokens(); ) {
            words.add(tokens.nextToken());
        }
        return words;
    }

    private static String checked(String list) {
        for (String pattern : split(list)) {
            if (!pattern.matches("\\w+\\*?")) {
                throw new IllegalArgumentException("'" + pattern + "' is neither a name nor the start of one and a *");
            }
        }
        return list;
    }

    /** Returns a changeable copy without them. */
    public Map<String, String> without(Map<String, String> environment) {
        var rest = new LinkedHashMap<>(environment);
        rest.keySet().removeIf(this::isOne);
        return rest;
    }

    /** Returns the launcher's environment, with this node's own in place of its. This may block. */
    public Map<String, String> forThisNode(
            Map<String, String> launcher, Map<String, String> own, String hostName, boolean otherAccount) {
        Map<String, String> merged = without(launcher);
        own.forEach((name, value) -> {
            if (isOne(name) || (otherAccount && OF_THE_ACCOUNT.contains(name))) {
                merged.put(name, value);
            }
        });
        merged.putAll(GpuVariables.exportedIn(launcher));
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

    private boolean isOne(String name) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return names.contains(name);
    }
}
