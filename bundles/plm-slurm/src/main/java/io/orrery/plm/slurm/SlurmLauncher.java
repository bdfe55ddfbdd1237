package io.orrery.plm.slurm;

import io.orrery.base.RawText;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.support.NodeList;
import io.orrery.support.Programs;
import io.orrery.support.SlurmGroups;
import io.orrery.support.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Component;

/** Starts all daemons with one srun, as a step that holds all that the job was given on their nodes. */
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

    private static final List<String> OPTIONS = List.of(
            "--job-name=orrery",
            "--ntasks-per-node=1",
            // Several runs may share the allocation, and Orrery binds the ranks itself.
            "--whole",
            "--overlap",
            "--cpu-bind=none",
            "--mpi=none",
            // When one daemon dies, the others must live to end their ranks and clean up.
            "--kill-on-bad-exit=0",
            "--wait=0",
            "--no-kill",
            "--export=ALL",
            "--chdir=/");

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
        List<String> groups = SlurmGroups.suffixes(settings.environment());
        Map<String, String> environment = environment(request, groups);
        var command = new ArrayList<>(List.of(RawText.of(srun(settings).orElseThrow())));
        targetsByGroup(request, groups).forEach((group, targets) -> {
            if (command.size() > 1) {
                command.add(":");
            }
            if (groups.size() > 1) {
                command.add("--het-group=" + group);
            }
            command.add("--nodes=" + targets.size());
            command.add("--ntasks=" + targets.size());
            command.add("--nodelist=" + targets.stream().map(Target::host).collect(Collectors.joining(",")));
            // The groups would share one standard input, and only the first to read it would get the ticket.
            command.add(groups.size() > 1 ? "--input=/dev/stdin" : "--input=all");
            command.addAll(OPTIONS);
            command.addAll(TextFile.words(settings.get(ARGUMENTS)));
            command.addAll(request.daemon());
        });
        return List.of(new Step(
                command,
                environment,
                request.targets(),
                "SLURMD_NODENAME",
                Optional.empty(),
                TASK_ENDED.asPredicate()));
    }

    private static Map<String, String> environment(Request request, List<String> groups) {
        Map<String, String> environment = request.portableEnvironment();
        InheritedOptions.removeFrom(environment);
        if (groups.size() == 1) {
            // This job is not heterogeneous, so such variables are left over from the job that submitted it.
            environment.keySet().removeIf(name -> name.matches("SLURM_(.*_)?(HET|PACK)_(SIZE|GROUP_\\d+)"));
        }
        // From 23.11, such a step has all of the job's resources on its nodes. An older srun would refuse the option.
        environment.put("SLURM_EXTERNAL_LAUNCHER", "1");
        List<JobGres> gres = JobGres.of(request.settings(), groups);
        for (int group = 0; group < groups.size(); group++) {
            String suffix = groups.get(group);
            gres.get(group).stepVariables().forEach((name, value) -> environment.put(name + suffix, value));
        }
        // srun needs the id of the first group to find the others, and this process may be a task of any group.
        environment.computeIfPresent(SlurmGroups.JOB_ID, (name, own) -> environment.get(name + groups.get(0)));
        environment.putAll(request.variables());
        return environment;
    }

    /** A host that no group has goes with the first, and srun says what is wrong with it. */
    private static SortedMap<Integer, List<Target>> targetsByGroup(Request request, List<String> groups) {
        var groupOfHost = new HashMap<String, Integer>();
        for (int group = 1; group < groups.size(); group++) {
            String nodes = request.settings().environment().get("SLURM_JOB_NODELIST" + groups.get(group));
            for (String host : nodes == null ? List.<String>of() : NodeList.expand(nodes.strip())) {
                groupOfHost.putIfAbsent(host, group);
            }
        }
        return request.targets().stream()
                .collect(Collectors.groupingBy(
                        target -> groupOfHost.getOrDefault(target.host(), 0), TreeMap::new, Collectors.toList()));
    }

    /** Only a step's processes get the warning of {@code --signal}, and a Slingshot VNI. */
    @Override
    public boolean startsDaemonOnHeadNode(Settings settings) {
        return true;
    }
}
