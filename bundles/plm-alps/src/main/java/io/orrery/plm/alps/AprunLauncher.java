package io.orrery.plm.alps;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.support.CrayPmi;
import io.orrery.support.Programs;
import io.orrery.support.SharedDirectories;
import io.orrery.support.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Component;

/** Starts all daemons with one aprun: that of ALPS, or that of its successor, PALS. */
@Component
@McaComponent(
        framework = "plm",
        component = "alps",
        priority = AprunLauncher.PRIORITY,
        variables = {"plm_alps_aprun", "plm_alps_args", "plm_alps_shared_dir"})
public final class AprunLauncher implements DaemonLauncher {
    /** Equal to Slurm's. This one wins the tie, as it should on a system where Slurm only makes the ALPS reservation. */
    static final int PRIORITY = 75;

    private static final Variable<String> APRUN = Variable.of(
                    "plm_alps_aprun", ValueType.STRING, "aprun", "The aprun command")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<String> ARGUMENTS = Variable.string(
                    "plm_alps_args", "More options for aprun, split at blanks")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<String> SHARED = Variable.string(
                    "plm_alps_shared_dir",
                    "A directory that compute nodes can read, for the daemons' ticket. " + SharedDirectories.DEFAULT)
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);

    private static final List<String> ALPS_RESERVATION =
            List.of("OMPI_ALPS_RESID", "BASIL_RESERVATION_ID", "BATCH_PARTITION_ID");

    @Override
    public List<Variable<?>> variables() {
        return List.of(APRUN, ARGUMENTS, SHARED);
    }

    @Override
    public Offer query(Settings settings) {
        if (!isAlps(settings) && !settings.environment().containsKey("PBS_NODEFILE") && !settings.isSet(APRUN)) {
            return new Offer.Decline(
                    "not in an ALPS reservation (" + String.join(", ", ALPS_RESERVATION) + ") or a PBS job");
        }
        return aprun(settings).isEmpty()
                ? new Offer.Decline(settings.get(APRUN) + " is not on PATH")
                : new Offer.Accept(PRIORITY);
    }

    private static boolean isAlps(Settings settings) {
        return ALPS_RESERVATION.stream().anyMatch(settings.environment()::containsKey);
    }

    private static Optional<Path> aprun(Settings settings) {
        return Programs.find(settings.get(APRUN), settings.environment(), settings.directory());
    }

    @Override
    public List<Step> steps(Request request) {
        Settings settings = request.settings();
        boolean alps = isAlps(settings);
        var command = new ArrayList<>(List.of(RawText.of(aprun(settings).orElseThrow())));
        command.addAll(TextFile.words(settings.get(ARGUMENTS)));
        command.addAll(
                List.of("-n", Integer.toString(request.targets().size()), "-N", "1", alps ? "-cc" : "--cc", "none"));
        if (request.targets().size() != request.allocatedNodes()) {
            command.addAll(List.of(
                    "-L",
                    request.targets().stream()
                            .map(target -> alps ? nid(target.host()) : target.host())
                            .collect(Collectors.joining(","))));
        }
        command.addAll(request.daemon());
        Map<String, String> environment = request.portableEnvironment();
        environment.putAll(request.variables());
        // aprun gives its input to its first process only.
        Path shared = SharedDirectories.choose(settings, SHARED);
        return List.of(new Step(
                command,
                environment,
                request.targets(),
                alps ? "ALPS_APP_PE" : "PALS_NODEID",
                Optional.of(shared),
                line -> false));
    }

    private static String nid(String host) {
        if (!host.matches("(nid)?\\d{1,9}")) {
            throw new ProblemException(
                    Headline.CANNOT_START_DAEMON.with("'" + host + "'"),
                    "ALPS names a node by its number",
                    "write it as 40 or nid00040");
        }
        return Integer.valueOf(host.replace("nid", "")).toString();
    }

    /** Ranks can reach each other over Cray's networks only with the credentials of one application. */
    @Override
    public boolean startsDaemonOnHeadNode(Settings settings) {
        return true;
    }

    @Override
    public Map<String, String> rankVariables() {
        return CrayPmi.DISABLED;
    }
}
