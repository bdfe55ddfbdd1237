package io.orrery.cli.doctor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orrery.cli.options.CommandList;
import io.orrery.linux.process.ThisProcess;
import io.orrery.support.Ranges;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gathers the facts of this machine. Of the environment it reads only the few variables that are named here. It may block. */
final class MachineSurvey {
    /** The variable by which each scheduler's job is known. */
    private static final Map<String, String> SCHEDULERS =
            Map.of("SLURM_JOB_ID", "Slurm", "PBS_JOBID", "PBS", "LSB_JOBID", "LSF", "SGE_ROOT", "Grid Engine");

    private static final Pattern GLIBC = Pattern.compile("release version (\\d+(\\.\\d+)+)");

    private MachineSurvey() {}

    static MachineFacts here(Map<String, String> environment) {
        var system = new LinkedHashMap<String, String>();
        system.put("release", CommandList.version());
        system.put("host", ThisProcess.hostName());
        system.put("os", find("/etc/os-release", Pattern.compile("(?m)^PRETTY_NAME=\"?([^\"\\n]*)")));
        system.put("kernel", System.getProperty("os.version") + " " + System.getProperty("os.arch"));
        system.put(
                "glibc",
                find(find("/proc/self/maps", Pattern.compile("(?m)(/\\S*/libc(\\.so\\.6|-[\\d.]+\\.so))$")), GLIBC));
        system.put("java", System.getProperty("java.vm.name") + " " + Runtime.version());
        system.put("cpus", Ranges.format(ThisProcess.allowedCpus()));
        system.put("open_files_limit", limit("open files"));
        system.put("processes_limit", limit("processes"));
        system.put("locked_memory_limit", limit("locked memory"));
        system.put(
                "scheduler",
                list(SCHEDULERS.keySet().stream()
                        .filter(environment::containsKey)
                        .map(SCHEDULERS::get)));
        system.put(
                MachineFacts.NICS,
                list(Stream.of(Objects.requireNonNullElse(new File("/sys/class/cxi").list(), new String[0]))));
        system.put(MachineFacts.VNIS, environment.getOrDefault("SLINGSHOT_VNIS", MachineFacts.NONE));
        return new MachineFacts(system, SharedLibraries.locate(environment));
    }

    /** Adds what Cray's PMI would need of a rank's surroundings. */
    static MachineFacts asRank(Map<String, String> environment, String firstNode) {
        MachineFacts facts = here(environment);
        var apinfo = new File(environment.getOrDefault("PALS_APINFO", ""));
        facts.system()
                .put(
                        MachineFacts.APINFO,
                        apinfo.canRead()
                                ? apinfo.length() + " bytes, ports "
                                        + environment.getOrDefault("PMI_CONTROL_PORT", MachineFacts.NONE)
                                : MachineFacts.NONE);
        if (apinfo.canRead()) {
            facts.system().put(MachineFacts.FIRST_NODE, addressOf(firstNode));
        }
        return facts;
    }

    private static String addressOf(String host) {
        try {
            return InetAddress.getByName(host).getHostAddress();
        } catch (UnknownHostException e) {
            return MachineFacts.NONE;
        }
    }

    /** Returns the hard limit, since the JVM raises a soft one. */
    private static String limit(String name) {
        return find("/proc/self/limits", Pattern.compile("Max " + name + " +\\S+ +(\\S+)"));
    }

    private static String list(Stream<String> names) {
        String list = names.sorted().collect(Collectors.joining(", "));
        return list.isEmpty() ? MachineFacts.NONE : list;
    }

    private static String find(String file, Pattern pattern) {
        try {
            Matcher found = pattern.matcher(Files.readString(Path.of(file), ISO_8859_1));
            return found.find() ? found.group(1) : "unknown";
        } catch (IOException | InvalidPathException e) {
            return "unknown";
        }
    }
}
