package io.orrery.plm.slurm;

import io.orrery.base.RawText;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.support.Programs;
import io.orrery.support.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Component;

/** Starts all daemons with one srun, as a step that holds all of the allocation's CPUs on their nodes. */
@Component
@McaComponent(
        framework = "plm",
        component = "slurm",
        priority = SlurmLauncher.PRIORITY,
        variables = "plm_slurm_args",
        whenSet = {"SLURM_JOB_ID", "SLURM_JOBID"})
public final class SlurmLauncher implements DaemonLauncher {
    /** Above ssh, because Slurm cleans up the daemons that it starts. */
    static final int PRIORITY = 75;

    private static final Variable<String> ARGUMENTS = Variable.string(
                    "plm_slurm_args", "More options for srun, split at blanks")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);

    /** srun reads these as options. They describe the job's tasks, and would cut a daemon down to one of them. */
    private static final Pattern TASK_SHAPE = Pattern.compile(
            "S(LURM|RUN)_(CPU_BIND.*|MEM_BIND.*|GPU_BIND|[A-Z]+_PER_TASK|NTASKS_PER_.*|DISTRIBUTION|HINT|EXACT|EXCLUSIVE|HOSTFILE|LABELIO|STD(IN|OUT|ERR)MODE|THREADS_PER_CORE)");

    private static final Pattern TASK_ENDED = Pattern.compile("srun: error: \\S+: tasks? \\S+: ");

    @Override
    public List<Variable<?>> variables() {
        return List.of(ARGUMENTS);
    }

    @Override
    public Offer query(Settings settings) {
        return srun(settings).isEmpty() ? new Offer.Decline("srun is not on PATH") : new Offer.Accept(PRIORITY);
    }

    private static Optional<Path> srun(Settings settings) {
        return Programs.find("srun", settings.environment(), settings.directory());
    }

    @Override
    public List<Step> steps(Request request) {
        Settings settings = request.settings();
        int count = request.targets().size();
        var command = new ArrayList<>(List.of(
                RawText.of(srun(settings).orElseThrow()),
                "--job-name=orrery",
                "--nodes=" + count,
                "--ntasks=" + count,
                "--ntasks-per-node=1",
                "--nodelist=" + request.targets().stream().map(Target::host).collect(Collectors.joining(",")),
                // Several runs may share the allocation, and Orrery binds the ranks itself.
                "--whole",
                "--overlap",
                "--cpu-bind=none",
                "--mpi=none",
                // When one daemon dies, the others must live to end their ranks and clean up.
                "--kill-on-bad-exit=0",
                "--wait=0",
                "--no-kill",
                "--input=all",
                "--export=ALL",
                "--chdir=/"));
        command.addAll(TextFile.words(settings.get(ARGUMENTS)));
        command.addAll(request.daemon());
        Map<String, String> environment = request.portableEnvironment();
        environment.keySet().removeIf(TASK_SHAPE.asMatchPredicate());
        environment.putAll(request.variables());
        return List.of(new Step(
                command,
                environment,
                request.targets(),
                "SLURMD_NODENAME",
                Optional.empty(),
                TASK_ENDED.asPredicate()));
    }
}
