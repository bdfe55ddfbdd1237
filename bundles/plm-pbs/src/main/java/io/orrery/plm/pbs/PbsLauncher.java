package io.orrery.plm.pbs;

import io.orrery.base.RawText;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.support.Programs;
import io.orrery.support.SharedDirectories;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.osgi.service.component.annotations.Component;

/**
 * Starts each daemon as a task of the PBS job: with pbs_tmrsh, or with pbsdsh where that is missing, as in Torque.
 * Both run the command without a shell, and pass on neither their input nor their environment.
 */
@Component
@McaComponent(
        framework = "plm",
        component = "pbs",
        priority = PbsLauncher.PRIORITY,
        variables = {"plm_pbs_agent", "plm_pbs_shared_dir"},
        whenSet = NodeFile.VARIABLE)
public final class PbsLauncher implements DaemonLauncher {
    /** Below aprun and PALS, which also set up a Cray's network. */
    static final int PRIORITY = 60;

    static final String JOB_ID = "PBS_JOBID";

    /** Limited, since every request goes to the same PBS daemon, that of the first node. */
    private static final int CONCURRENCY = 64;

    private static final String BY_NUMBER = "pbsdsh";

    private static final Variable<String> AGENT = Variable.string(
                    "plm_pbs_agent", "The pbs_tmrsh or pbsdsh command. Default: the first of them that is on PATH")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<String> SHARED = Variable.string(
                    "plm_pbs_shared_dir",
                    "A directory that all nodes can read, for the daemons' tickets. " + SharedDirectories.DEFAULT)
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);

    @Override
    public List<Variable<?>> variables() {
        return List.of(AGENT, SHARED);
    }

    @Override
    public Offer query(Settings settings) {
        if (settings.environment().getOrDefault(JOB_ID, "").isEmpty()) {
            return new Offer.Decline(JOB_ID + " is not set, so PBS did not start this shell");
        }
        return agent(settings).isEmpty()
                ? new Offer.Decline("no " + String.join(" or ", agents(settings)) + " is on PATH")
                : new Offer.Accept(PRIORITY);
    }

    private static List<String> agents(Settings settings) {
        return settings.get(AGENT).isEmpty() ? List.of("pbs_tmrsh", BY_NUMBER) : List.of(settings.get(AGENT));
    }

    private static Optional<Path> agent(Settings settings) {
        return agents(settings).stream()
                .flatMap(name -> Programs.find(name, settings.environment(), settings.directory()).stream())
                .findFirst();
    }

    @Override
    public List<Step> steps(Request request) {
        Settings settings = request.settings();
        Path agent = agent(settings).orElseThrow();
        NodeFile nodes = NodeFile.of(settings);
        // Not the portable environment: the agent needs this node's own PBS_* variables to reach PBS.
        var environment = new LinkedHashMap<>(settings.environment());
        environment.put(NodeFile.VARIABLE, RawText.of(nodes.path()));
        Optional<Path> shared = Optional.of(SharedDirectories.choose(settings, SHARED));

        var steps = new ArrayList<Step>();
        Iterator<Integer> lines = nodes.linesOf(request.targets()).iterator();
        for (Target target : request.targets()) {
            int line = lines.next();
            var command = new ArrayList<>(List.of(RawText.of(agent)));
            command.addAll(
                    agent.endsWith(BY_NUMBER)
                            ? List.of("-n", Integer.toString(line), "--")
                            : List.of(nodes.hosts().get(line)));
            command.add("/usr/bin/env");
            request.variables().forEach((name, value) -> command.add(name + "=" + value));
            command.addAll(request.daemon());
            steps.add(new Step(command, environment, List.of(target), "", shared, said -> false));
        }
        return steps;
    }

    @Override
    public int concurrency(Settings settings) {
        return CONCURRENCY;
    }

    @Override
    public Set<String> nodeVariables() {
        return Set.of("PBS_NODENUM", "PBS_VNODENUM", "PBS_TASKNUM", "PBS_MOMPORT");
    }
}
