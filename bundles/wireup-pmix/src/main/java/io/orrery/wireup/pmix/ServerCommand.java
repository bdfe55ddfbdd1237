package io.orrery.wireup.pmix;

import io.orrery.base.RawText;
import io.orrery.linux.Signals;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.Spawn;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.Checkpoints;
import io.orrery.support.OnlyJob;
import io.orrery.support.Programs;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.InProcessServer;
import io.orrery.wireup.pmix.server.ServerMain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Starts libpmix's server: in a bare JVM with JNA, or in this process where that ends with the job. */
record ServerCommand(WireupJob job, List<String> libraries) {
    static final Variable<String> LIBRARY = Variable.string(
                    "wireup_pmix_library",
                    "The libpmix, version 4.1 or later, whose server Open MPI ranks talk to. Default: the program's own if that is version 5 or later, else the system's libpmix.so.2, else the program's own, else the one beside the ompi_info on PATH")
            .atLevel(3);

    static final Variable<Boolean> OWN_PROCESS = Variable.flag(
                    "wireup_pmix_own_process",
                    "Give libpmix's server a process of its own under run and mpirun too. That starts more slowly, and if libpmix crashes, Orrery can say so")
            .atLevel(6);

    /** libpmix 4.2 aborts if it starts with a descriptor beyond what select() takes. */
    private static final int SELECTABLE_DESCRIPTORS = 1000;

    /** A rank's streams and PMI socket, the two ends of its relay, and libpmix's own. */
    private static final int DESCRIPTORS_PER_RANK = 7;

    private static final String SONAME = "libpmix.so.2";

    /** The start script sets this property under a low ulimit -v, which the server inherits. */
    private static final String REDUCED_HEAP = "orrery.heap";

    /** Keeps an application's own libstdc++ or libz from the JVM, as the start script does. */
    private static final String WITH_JAVA_LIBRARIES = "java=$1; . \"$0/libexec/java-libraries\"; exec \"$@\"";

    /** From this major version on, a client cannot read what the server of an older one says of groups. */
    private static final int FIRST_TO_NEED_ITS_OWN = 5;

    /**
     * Returns the libraries to try, in order.
     *
     * @param clientVersion the major version of the first client's libpmix, or 0
     */
    static List<String> libraries(Settings settings, int clientVersion) {
        String named = settings.get(LIBRARY);
        if (!named.isEmpty()) {
            return List.of(named.contains("/") ? RawText.of(RawText.resolve(settings.directory(), named)) : named);
        }
        var libraries = new ArrayList<>(List.of(SONAME, ServerMain.RANKS_LIBRARY));
        if (clientVersion >= FIRST_TO_NEED_ITS_OWN) {
            Collections.reverse(libraries);
        }
        Programs.find("ompi_info", settings.environment(), settings.directory()).ifPresent(tool -> {
            for (String directory : List.of("../lib/", "../lib64/")) {
                Path library = tool.resolveSibling(directory + SONAME);
                if (Files.exists(library)) {
                    libraries.add(RawText.of(library));
                }
            }
        });
        return libraries;
    }

    /** A job that tells hwloc how to see the hardware must look for itself. */
    static boolean sharesTopology(Settings settings) {
        for (String name : settings.environment().keySet()) {
            if (name.startsWith("HWLOC_")) {
                return false;
            }
        }
        return true;
    }

    /** Starts it, with its input and output on the control socket. Returns its process, unless that is this one. */
    Optional<Child> start(int control, int errors) throws IOException {
        Optional<InProcessServer> here = mayRunHere() ? InProcessServer.load(SONAME) : Optional.empty();
        if (here.isEmpty()) {
            return Optional.of(startProcess(control, errors));
        }
        here.get()
                .start(
                        serverArguments(),
                        pmixVariables(),
                        Descriptors.duplicate(control),
                        Descriptors.duplicate(errors));
        return Optional.empty();
    }

    /** Only the system's library is sure to get on with those that the JVM has loaded. */
    private boolean mayRunHere() {
        return job.settings().get(OnlyJob.VARIABLE)
                && !job.settings().get(OWN_PROCESS)
                && libraries.get(0).equals(SONAME)
                && System.getProperty(REDUCED_HEAP) == null
                && ThisProcess.openDescriptors()
                                + DESCRIPTORS_PER_RANK * job.map().localSize(job.node())
                        < Math.min(SELECTABLE_DESCRIPTORS, ThisProcess.descriptorLimit());
    }

    private List<String> serverArguments() {
        return List.of(
                RawText.of(job.directory()), HostNames.here(job), Boolean.toString(sharesTopology(job.settings())));
    }

    private Child startProcess(int control, int errors) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String directory = RawText.of(job.directory());
        var arguments = new ArrayList<>(List.of(
                java,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xms8m",
                "-Xmx" + System.getProperty(REDUCED_HEAP, "1g"),
                "-XX:CompressedClassSpaceSize=32m",
                "-XX:ReservedCodeCacheSize=32m",
                "-Xlog:disable",
                "-XX:+DisplayVMOutputToStderr",
                "-XX:+SuppressFatalErrorMessage",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:ArchiveRelocationMode=0",
                "-Dsun.reflect.inflationThreshold=1000",
                "-Djna.platform.library.path=/usr/lib",
                "-Djna.tmpdir=" + directory));
        if (Runtime.version().feature() >= 24) {
            arguments.add("--enable-native-access=ALL-UNNAMED");
        }
        arguments.addAll(ServerClassPath.options(job.directory()));
        arguments.add(ServerMain.class.getName());
        arguments.addAll(serverArguments());
        arguments.add(job.name());
        arguments.addAll(libraries);
        Map<String, String> environment = environment();
        String home = System.getProperty("orrery.home");
        if (home != null && environment.containsKey("LD_LIBRARY_PATH")) {
            arguments.addAll(0, List.of("/bin/sh", "-c", WITH_JAVA_LIBRARIES, home));
        }
        if (Checkpoints.isUnderSlurm(job.settings().environment())) {
            // Slurm may signal it along with the ranks, which need it to finalize once they have saved their state.
            arguments.addAll(0, List.of("/bin/sh", "-c", "trap '' " + Signals.OF_SCHEDULERS + "; exec \"$@\"", "sh"));
        }
        return new Spawn(arguments.get(0), arguments, environment, "/", List.of(control, control, errors)).start();
    }

    private Map<String, String> pmixVariables() {
        var variables = new HashMap<String, String>();
        job.settings().environment().forEach((name, value) -> {
            if (name.startsWith("PMIX_MCA_") || name.equals("PMIX_INSTALL_PREFIX")) {
                variables.put(name, value);
            }
        });
        // The other stores share files with the ranks, which a rank in a container cannot see, and they leak more.
        variables.put("PMIX_MCA_gds", "hash");
        // So does a topology in shared memory. Without that, the ranks get it as XML.
        variables.put("PMIX_MCA_pmix_hwloc_hole_kind", "none");
        return variables;
    }

    private Map<String, String> environment() {
        Map<String, String> environment = pmixVariables();
        for (String name : List.of("LD_LIBRARY_PATH", "PATH", "HOME")) {
            environment.compute(
                    name, (same, unset) -> job.settings().environment().get(name));
        }
        // The start script has named hwloc's slow plug-ins.
        environment.compute("HWLOC_PLUGINS_BLACKLIST", (name, unset) -> System.getenv(name));
        environment.put("MALLOC_ARENA_MAX", System.getProperty(REDUCED_HEAP) == null ? "2" : "1");
        // The JVM would keep SIGUSR2 for itself, and crash on one from outside.
        environment.put("_JAVA_SR_SIGNUM", "60");
        environment.put("LC_ALL", "C.UTF-8");
        return environment;
    }
}
