package io.orrery.head;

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
import io.orrery.topo.Topology;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The virtual machine of a warm run-time. The next job gets it if it has the daemons that the job would have started, and
 * otherwise a new one. Jobs on this node alone have one of their own, so that they do not cost the others their daemons.
 */
final class KeptMachine implements MachineKeeper.Kept {
    /** The frameworks that start and link daemons. Their components' variables need not be marked as a machine's. */
    private static final List<String> DAEMON_FRAMEWORKS = List.of("plm", "oob", "routed", "grpcomm", "topo");

    private final Head head;
    private final Selector selector;
    private final Runnable onSpoiled;

    /** By whether it reaches other nodes. */
    private final Map<Boolean, VirtualMachine> machines = new ConcurrentHashMap<>();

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
        Topology known = null;
        for (VirtualMachine kept : machines.values()) {
            if (!mustClose && areAlike(kept.site().settings(), ofMachine)) {
                known = kept.site().topology();
            } else {
                close(kept);
            }
        }
        Site site = head.siteFor(job, ofMachine, known);
        BitSet wanted = Head.wantedBy(job, site);
        boolean reachesOthers =
                wanted.stream().anyMatch(node -> !site.pool().hosts().get(node).local());
        VirtualMachine kept = machines.get(reachesOthers);
        if (kept != null && kept.hasDaemonsFor(site, wanted)) {
            return kept;
        } else if (kept != null) {
            close(kept);
        }
        VirtualMachine opened = head.open(site, wanted, Optional.empty());
        machines.put(reachesOthers, opened);
        opened.keep(() -> {
            if (machines.containsValue(opened)) {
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
                    Path file = RawText.resolve(settings.directory(), word);
                    // An agent that is kept beside the job may well use files there.
                    boolean isOwn = !word.startsWith("/")
                            || (name.endsWith("_agent") && settings.directory().equals(file.getParent()));
                    if (isOwn && Files.exists(file)) {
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
        return !mustClose && machines.values().stream().allMatch(VirtualMachine::isAsNew);
    }

    @Override
    public void close() {
        machines.values().forEach(this::close);
    }

    private void close(VirtualMachine machine) {
        machines.values().remove(machine);
        machine.close();
    }
}
