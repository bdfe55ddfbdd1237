package io.orrery.head;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.base.RawText;
import io.orrery.command.MachineKeeper;
import io.orrery.daemon.DebugLog;
import io.orrery.daemon.Network;
import io.orrery.head.dvm.VirtualMachine;
import io.orrery.head.nodes.Site;
import io.orrery.head.settings.JobDefaults;
import io.orrery.head.settings.JobSettings;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.support.TextFile;
import java.nio.file.Files;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The virtual machine of a warm run-time's last job. The next job gets it if it would have started the same daemons in the
 * same way, and otherwise a new one.
 */
final class KeptMachine implements MachineKeeper.Kept {
    /** The frameworks that start and link daemons. Their components' variables need not be marked as a machine's. */
    private static final List<String> DAEMON_FRAMEWORKS = List.of("plm", "oob", "routed", "grpcomm", "topo");

    private final Head head;
    private final Selector selector;
    private final Runnable onSpoiled;

    private volatile @Nullable VirtualMachine machine;
    private @Nullable Set<String> machineVariables;
    private boolean mustClose;

    KeptMachine(Head head, Selector selector, Runnable onSpoiled) {
        this.head = head;
        this.selector = selector;
        this.onSpoiled = onSpoiled;
    }

    @Override
    public Job run(JobSpec job) {
        return head.runAlone(job, this::machineFor);
    }

    private VirtualMachine machineFor(JobSettings job) {
        Settings settings = job.settings();
        boolean needsDirectory = namesFileInDirectory(settings);
        mustClose = needsDirectory || logsDaemons(settings) || hasOwnComponentPath(settings);
        Settings ofMachine = needsDirectory ? settings : settings.with(Network.STARTS_IN_ROOT, true);
        VirtualMachine kept = machine;
        boolean hasSameVariables =
                kept != null && !mustClose && areAlike(kept.site().settings(), ofMachine);

        Site site = head.siteFor(
                job, ofMachine, hasSameVariables ? requireNonNull(kept).site().topology() : null);
        BitSet wanted = Head.wantedBy(job, site);
        if (hasSameVariables && requireNonNull(kept).isOn(site.pool(), wanted)) {
            return kept;
        }
        close();
        VirtualMachine opened = head.open(site, wanted, Optional.empty());
        machine = opened;
        opened.keep(() -> {
            if (opened.equals(machine)) {
                onSpoiled.run();
            }
        });
        return opened;
    }

    /** Such daemons must start in the caller's directory, which they may not hold after its job. */
    private static boolean namesFileInDirectory(Settings settings) {
        for (Map.Entry<String, String> assignment : settings.assignments().entrySet()) {
            String name = nameOf(assignment.getKey());
            if (name.startsWith("plm_") || name.endsWith("_agent") || name.endsWith("_tmpdir_base")) {
                for (String word : TextFile.words(assignment.getValue().replace('=', ' '))) {
                    if (!word.startsWith("/") && Files.exists(RawText.resolve(settings.directory(), word))) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /** Whoever asks for that wants to see them start and end. */
    private static boolean logsDaemons(Settings settings) {
        for (String key : settings.assignments().keySet()) {
            if (key.endsWith("_verbose") && isOfDaemonFramework(nameOf(key))) {
                return true;
            }
        }
        return new DebugLog(settings).staysAttached();
    }

    /** A jar is installed once, and only those in the usual places are watched for changes. */
    private static boolean hasOwnComponentPath(Settings settings) {
        for (String key : settings.assignments().keySet()) {
            if (nameOf(key).startsWith("mca_") && key.contains("component") && key.endsWith("_path")) {
                return true;
            }
        }
        return false;
    }

    private boolean areAlike(Settings kept, Settings asked) {
        Map<String, String> before = kept.assignments();
        Map<String, String> now = asked.assignments();
        for (Map<String, String> either : List.of(before, now)) {
            for (String key : either.keySet()) {
                if (!Objects.equals(before.get(key), now.get(key)) && belongsToMachine(nameOf(key), kept)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** The inventory loads every component, so it is taken once, and only when two jobs' variables differ. */
    private boolean belongsToMachine(String name, Settings settings) {
        if (machineVariables == null) {
            machineVariables = JobDefaults.machineVariables(selector, settings);
        }
        return isOfDaemonFramework(name) || machineVariables.contains(name);
    }

    private static boolean isOfDaemonFramework(String name) {
        int end = name.indexOf('_');
        return DAEMON_FRAMEWORKS.contains(end < 0 ? name : name.substring(0, end));
    }

    /** A key of {@link Settings#assignments} has marks of its source before the name. */
    private static String nameOf(String key) {
        return key.substring(key.lastIndexOf('=') + 1);
    }

    @Override
    public boolean isAsNew() {
        VirtualMachine kept = machine;
        return !mustClose && (kept == null || kept.isAsNew());
    }

    @Override
    public void close() {
        VirtualMachine kept = machine;
        machine = null;
        if (kept != null) {
            kept.close();
        }
    }
}
