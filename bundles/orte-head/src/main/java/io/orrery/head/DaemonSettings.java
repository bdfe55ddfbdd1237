package io.orrery.head;

import io.orrery.base.RawText;
import io.orrery.daemon.DebugLog;
import io.orrery.daemon.Network;
import io.orrery.mca.Settings;
import io.orrery.support.AssignmentKeys;
import io.orrery.support.TextFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * What a job's variables mean for daemons that are kept between jobs. It goes by the variables' names, since a site's
 * component need not mark its own as a machine's.
 */
final class DaemonSettings {
    /** The frameworks that start and link daemons. */
    private static final List<String> FRAMEWORKS = List.of("plm", "oob", "routed", "grpcomm", "topo");

    private final Settings settings;
    private final Map<String, String> assignments;
    private final boolean needsDirectory;

    DaemonSettings(Settings settings) {
        this.settings = settings;
        assignments = settings.assignments();
        needsDirectory = namesFileInDirectory();
    }

    /** Returns those for the daemons' machine. A kept one may not hold its caller's directory. */
    Settings ofMachine() {
        return needsDirectory ? settings : settings.with(Network.STARTS_IN_ROOT, true);
    }

    /** Returns whether the daemons must start with this job, and end with it. */
    boolean areForOneJob() {
        for (String key : assignments.keySet()) {
            String name = AssignmentKeys.nameOf(key);
            // Whoever asks for a log wants to see them start and end.
            boolean logsDaemons = name.endsWith("_verbose") && isOfDaemons(name);
            // A jar is installed once, and only those in the usual places are watched for changes.
            boolean isComponentPath = name.startsWith("mca_") && name.contains("component") && name.endsWith("_path");
            if (logsDaemons || isComponentPath) {
                return true;
            }
        }
        return needsDirectory || new DebugLog(settings).staysAttached();
    }

    /** @param isOfMachine says so for a variable of any other framework. It is asked only about those that differ. */
    boolean agreeWith(DaemonSettings other, Predicate<String> isOfMachine) {
        for (DaemonSettings either : List.of(this, other)) {
            for (String key : either.assignments.keySet()) {
                String name = AssignmentKeys.nameOf(key);
                if (!Objects.equals(assignments.get(key), other.assignments.get(key))
                        && (isOfDaemons(name) || isOfMachine.test(name))) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean namesFileInDirectory() {
        for (Map.Entry<String, String> assignment : assignments.entrySet()) {
            String name = AssignmentKeys.nameOf(assignment.getKey());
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

    private static boolean isOfDaemons(String name) {
        int end = name.indexOf('_');
        return FRAMEWORKS.contains(end < 0 ? name : name.substring(0, end));
    }
}
