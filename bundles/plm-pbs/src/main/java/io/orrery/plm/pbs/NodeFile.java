package io.orrery.plm.pbs;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.support.TextFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The node file as PBS wrote it. Its tools find a host by the number of its line, so with a copy that a script has cut
 * or sorted, they would start a task on another host.
 */
record NodeFile(Path path, List<String> hosts) {
    static final String VARIABLE = "PBS_NODEFILE";

    private static final List<String> USUAL_HOMES = List.of("/var/spool/pbs", "/var/spool/PBS", "/var/spool/torque");

    static NodeFile of(Settings settings) {
        Map<String, String> environment = settings.environment();
        String job = environment.getOrDefault(PbsLauncher.JOB_ID, "");
        Path path = Stream.concat(Stream.ofNullable(environment.get("PBS_HOME")), USUAL_HOMES.stream())
                .map(home -> RawText.resolve(settings.directory(), home + "/aux/" + job))
                .filter(Files::isRegularFile)
                .findFirst()
                .orElseGet(() -> RawText.resolve(settings.directory(), environment.getOrDefault(VARIABLE, "")));
        return new NodeFile(
                path, TextFile.lines(path, VARIABLE).stream().map(String::strip).toList());
    }

    /** Returns the first line, from 0, of each target's host. The file may have a domain that the target lacks. */
    List<Integer> linesOf(List<DaemonLauncher.Target> targets) {
        var lines = new TreeMap<String, Integer>(String.CASE_INSENSITIVE_ORDER);
        for (int line = 0; line < hosts.size(); line++) {
            lines.putIfAbsent(hosts.get(line), line);
        }
        for (int line = 0; line < hosts.size(); line++) {
            lines.putIfAbsent(hosts.get(line).replaceFirst("\\..*", ""), line);
        }
        return targets.stream()
                .map(target -> Optional.ofNullable(lines.get(target.host()))
                        .orElseThrow(() -> new ProblemException(
                                Headline.CANNOT_START_DAEMON.with("'" + target.host() + "'"),
                                "PBS starts tasks only on the job's nodes, and " + RawText.of(path) + " lacks it",
                                "name it as that file does, or use ssh with --mca plm rsh")))
                .toList();
    }
}
