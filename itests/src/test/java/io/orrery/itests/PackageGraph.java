package io.orrery.itests;

import aQute.bnd.osgi.Analyzer;
import aQute.bnd.osgi.Clazz;
import aQute.bnd.osgi.Descriptors.PackageRef;
import aQute.bnd.osgi.Jar;
import java.io.File;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Which packages the byte code of a jar's packages refers to. */
final class PackageGraph {
    /** By package and the package that it uses: the classes that do so. */
    private final Map<String, Map<String, Set<String>>> uses = new TreeMap<>();

    private PackageGraph() {}

    static PackageGraph of(File jarOrFolder) throws Exception {
        var graph = new PackageGraph();
        try (var analyzer = new Analyzer(new Jar(jarOrFolder))) {
            analyzer.analyze();
            for (Clazz type : analyzer.getClassspace().values()) {
                PackageRef own = type.getClassName().getPackageRef();
                for (PackageRef used : type.getReferred()) {
                    if (!used.equals(own)) {
                        graph.uses
                                .computeIfAbsent(own.getFQN(), first -> new TreeMap<>())
                                .computeIfAbsent(used.getFQN(), first -> new TreeSet<>())
                                .add(type.getClassName().getShortName());
                    }
                }
            }
        }
        return graph;
    }

    /** Returns a line for each use that is part of a cycle. */
    List<String> usesInCycles() {
        var lines = new ArrayList<String>();
        uses.forEach((user, targets) -> targets.forEach((used, classes) -> {
            if (reaches(used, user, new HashSet<>())) {
                lines.add(user + " uses " + used + " in " + classes);
            }
        }));
        return lines;
    }

    private boolean reaches(String from, String to, Set<String> seen) {
        return from.equals(to)
                || (seen.add(from)
                        && uses.getOrDefault(from, Map.of()).keySet().stream()
                                .anyMatch(next -> reaches(next, to, seen)));
    }
}
