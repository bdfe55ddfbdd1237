package io.orrery.pmix.cray;

import io.orrery.base.RawText;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.pmi.CLibrary;
import io.orrery.pmi.Launchers;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Pmix;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/** Reaches ALPS or PALS through Cray's PMI library. */
@Component
@McaComponent(
        framework = "pmix",
        component = "cray",
        priority = CrayPmix.PRIORITY,
        variables = {"pmix_cray_library", "pmix_cray_proc_root"})
public final class CrayPmix implements Pmix {
    static final int PRIORITY = 90;

    private static final Variable<String> LIBRARY = Variable.of(
                    "pmix_cray_library",
                    ValueType.STRING,
                    "libpmi.so.0",
                    "Cray's PMI library; several, separated by commas, where PMI-2 has its own")
            .atLevel(3);
    private static final Variable<String> PROC_ROOT = Variable.of(
            "pmix_cray_proc_root", ValueType.STRING, "/proc", "Where to look for Cray's process aggregates");

    /** Slurm's library has the same name, and lacks this. */
    private static final String SYMBOL = "PMI_CRAY_Get_app_size";

    @Override
    public List<Variable<?>> variables() {
        return List.of(LIBRARY, PROC_ROOT);
    }

    @Override
    public Offer query(Settings settings) {
        Map<String, String> environment = settings.environment();
        if (environment.containsKey("OMPI_NO_USE_CRAY_PMI")) {
            return new Offer.Decline("OMPI_NO_USE_CRAY_PMI is set");
        }
        Path proc = RawText.resolve(settings.directory(), settings.get(PROC_ROOT));
        Path mark = proc.resolve("self/task/" + threadId() + "/task_is_app");
        boolean inAggregate = Files.isReadable(proc.resolve("job"));
        boolean underAlps = inAggregate && Files.isReadable(mark);
        if (!underAlps && !(environment.containsKey("PALS_APID") && environment.containsKey("PALS_RANKID"))) {
            return new Offer.Decline(
                    inAggregate
                            ? "not started by aprun, as on a login or batch node: there is no " + mark
                            : "not a Cray node: there is no " + proc.resolve("job")
                                    + ", and PALS_APID or PALS_RANKID is unset");
        }
        return Launchers.declineUnless(settings, Launchers.Kind.CRAY, Launchers.Kind.SLURM)
                .orElseGet(() -> underAlps && !forbidsFork(environment)
                        ? new Offer.Decline(
                                "under ALPS, Cray's library forks when it is loaded, which a JVM does not survive;"
                                        + " export PMI_NO_FORK=1 and PMI_NO_PREINITIALIZE=1 before aprun")
                        : CLibrary.offer(settings, LIBRARY, SYMBOL, PRIORITY));
    }

    private static boolean forbidsFork(Map<String, String> environment) {
        return !List.of("", "0").contains(environment.getOrDefault("PMI_NO_FORK", ""));
    }

    private static String threadId() {
        try {
            return String.valueOf(Path.of("/proc/thread-self").toRealPath().getFileName());
        } catch (IOException e) {
            return Integer.toString(ThisProcess.id());
        }
    }

    @Override
    public Connection connect(Settings settings) {
        return new CrayConnection(new CLibrary(settings.get(LIBRARY), SYMBOL));
    }
}
