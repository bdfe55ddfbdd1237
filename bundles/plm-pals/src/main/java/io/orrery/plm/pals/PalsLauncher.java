package io.orrery.plm.pals;

import io.orrery.base.RawText;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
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
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Component;

/** Starts all daemons with one mpiexec of PALS, HPE's launcher under PBS. */
@Component
@McaComponent(
        framework = "plm",
        component = "pals",
        priority = PalsLauncher.PRIORITY,
        variables = {"plm_pals_mpiexec", "plm_pals_args", "plm_pals_shared_dir"},
        whenSet = "PBS_NODEFILE")
public final class PalsLauncher implements DaemonLauncher {
    /** Below alps, so that it serves where PALS has no aprun. */
    static final int PRIORITY = 70;

    private static final Variable<String> MPIEXEC = Variable.string(
                    "plm_pals_mpiexec", "The mpiexec of PALS. Default: the first on PATH that is installed with PALS")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<String> ARGUMENTS = Variable.string(
                    "plm_pals_args", "More options for mpiexec, split at blanks")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<String> SHARED = Variable.string(
                    "plm_pals_shared_dir",
                    "A directory that compute nodes can read, for the daemons' ticket. " + SharedDirectories.DEFAULT)
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);

    /** mpiexec reads these as options. They describe the user's ranks, and would confine or misplace a daemon. */
    private static final Pattern RANK_SHAPE =
            Pattern.compile("PALS_(NRANKS|PPN|SOFT|DEPTH|HOST(LIST|FILE)|(CPU|MEM|GPU)_BIND|ENV(LIST|ALL)|WDIR|LABEL)");

    private static final Pattern RANK_ENDED = Pattern.compile(": rank \\d+ (exited with code|died from signal)");

    @Override
    public List<Variable<?>> variables() {
        return List.of(MPIEXEC, ARGUMENTS, SHARED);
    }

    @Override
    public Offer query(Settings settings) {
        if (mpiexec(settings).isPresent()) {
            return new Offer.Accept(PRIORITY);
        }
        return new Offer.Decline(
                settings.get(MPIEXEC).isEmpty()
                        ? "no mpiexec on PATH is that of PALS"
                        : MPIEXEC + " is '" + settings.get(MPIEXEC) + "', which is not a program");
    }

    private static Optional<Path> mpiexec(Settings settings) {
        return settings.get(MPIEXEC).isEmpty()
                ? PalsMpiexec.onPath(settings)
                : Programs.find(settings.get(MPIEXEC), settings.environment(), settings.directory());
    }

    /** PALS gives a Slingshot VNI to one application's processes only. */
    @Override
    public boolean startsDaemonOnHeadNode(Settings settings) {
        return true;
    }

    @Override
    public List<Step> steps(Request request) {
        Settings settings = request.settings();
        var command = new ArrayList<>(List.of(
                RawText.of(mpiexec(settings).orElseThrow()),
                "-n",
                Integer.toString(request.targets().size()),
                "--ppn",
                "1",
                "--hosts",
                request.targets().stream().map(Target::host).collect(Collectors.joining(",")),
                "--cpu-bind",
                "none",
                // PALS would run a copy of the start script, which could not find the rest of the installation.
                "--no-transfer",
                // When one daemon dies, the others must live to end their ranks and clean up.
                "--no-abort-on-failure"));
        command.addAll(TextFile.words(settings.get(ARGUMENTS)));
        command.addAll(request.daemon());
        Map<String, String> environment = request.portableEnvironment();
        environment.keySet().removeIf(RANK_SHAPE.asMatchPredicate());
        environment.putAll(request.variables());
        // mpiexec gives its input to its first rank only.
        Optional<Path> shared = Optional.of(SharedDirectories.choose(settings, SHARED));
        return List.of(
                new Step(command, environment, request.targets(), "PALS_RANKID", shared, RANK_ENDED.asPredicate()));
    }

    @Override
    public Map<String, String> rankVariables() {
        return CrayPmi.DISABLED;
    }
}
