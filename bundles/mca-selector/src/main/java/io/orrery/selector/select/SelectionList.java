package io.orrery.selector.select;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.selector.variables.Assignment;
import io.orrery.selector.variables.BaseVariables;
import io.orrery.selector.variables.Snapshot;
import io.orrery.selector.variables.Sources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Which of a framework's components may be considered. The order of the names has no effect. */
record SelectionList(boolean excludes, List<String> names, String description) {
    /**
     * Reads a framework's list.
     *
     * @throws ProblemException if it is malformed, or includes a component that is not installed
     */
    static SelectionList of(String framework, Snapshot settings, Set<String> installed) {
        Snapshot.Resolved<String> resolved = settings.resolve(BaseVariables.selectionList(framework));
        Assignment assignment = resolved.assignment();
        var everything = new SelectionList(true, List.of(), "");
        if (assignment == null) {
            return everything;
        }
        String text = resolved.value();
        String description =
                framework + "=" + text + " from " + assignment.origin().describe();
        int start = 0;
        while (text.startsWith("^", start)) {
            start++;
        }
        if (text.indexOf('^', start) >= 0) {
            settings.context()
                    .reject(
                            new Problem(
                                    Headline.INVALID_SELECTION.with("'" + text + "' for " + framework),
                                    "^ may stand only at the start, where it excludes every name that follows ("
                                            + description + ")",
                                    "write a,b to include or ^a,b to exclude"),
                            assignment.lenient());
            return everything;
        }
        var names = new ArrayList<>(Sources.split(text.substring(start), ","));
        if (start == 0) {
            for (String name : names) {
                if (!installed.contains(name) && !assignment.lenient()) {
                    throw missing(framework, name, "it is not installed (" + description + ")", installed);
                }
            }
            names.retainAll(installed);
        }
        return new SelectionList(start > 0 || names.isEmpty(), names, description);
    }

    static ProblemException missing(String framework, String name, String cause, Set<String> installed) {
        String remedy = installed.isEmpty() ? "install its bundle" : "choose among " + String.join(", ", installed);
        return new ProblemException(Headline.COMPONENT_NOT_FOUND.with(framework, name, hostName()), cause, remedy);
    }

    private static String hostName() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException e) {
            return "this host";
        }
    }

    boolean allows(String name) {
        return names.contains(name) != excludes;
    }
}
