package io.orrery.plm.lsf;

import io.orrery.base.RawText;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.support.Programs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.osgi.service.component.annotations.Component;

/**
 * Starts each daemon as a task of the LSF job, with a blaunch of its own. For one host, blaunch stands in for ssh and
 * passes on its input, so the ticket needs no shared directory. It passes on its environment too.
 */
@Component
@McaComponent(
        framework = "plm",
        component = "lsf",
        priority = BlaunchLauncher.PRIORITY,
        variables = "plm_lsf_blaunch",
        whenSet = {"LSB_MCPU_HOSTS", "LSB_DJOB_HOSTFILE", "LSB_HOSTS"})
public final class BlaunchLauncher implements DaemonLauncher {
    static final int PRIORITY = 55;

    /** Limited, since every task registers with the same LSF daemon, that of the first node. */
    private static final int CONCURRENCY = 64;

    private static final Variable<String> BLAUNCH = Variable.of(
                    "plm_lsf_blaunch", ValueType.STRING, "blaunch", "The blaunch command, on PATH or in LSF_BINDIR")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);

    @Override
    public List<Variable<?>> variables() {
        return List.of(BLAUNCH);
    }

    @Override
    public Offer query(Settings settings) {
        if (settings.environment().getOrDefault("LSB_JOBID", "").isEmpty()) {
            return new Offer.Decline("LSB_JOBID is not set, so LSF did not start this shell");
        }
        return blaunch(settings).isEmpty()
                ? new Offer.Decline(settings.get(BLAUNCH) + " is not on PATH or in LSF_BINDIR")
                : new Offer.Accept(PRIORITY);
    }

    private static Optional<Path> blaunch(Settings settings) {
        return Programs.findOnPathOrIn(
                "LSF_BINDIR", settings.get(BLAUNCH), settings.environment(), settings.directory());
    }

    @Override
    public List<Step> steps(Request request) {
        String blaunch = RawText.of(blaunch(request.settings()).orElseThrow());
        Map<String, String> environment = request.portableEnvironment();
        environment.keySet().removeAll(nodeVariables());
        environment.putAll(request.variables());
        // By default LSF ends the whole batch job when a task crashes, before Orrery can say which node was lost.
        environment.putIfAbsent("LSB_DJOB_RTASK_GONE_ACTION", "IGNORE_TASKCRASH");

        var steps = new ArrayList<Step>();
        for (Target target : request.targets()) {
            var command = new ArrayList<>(List.of(blaunch, "-no-shell", target.host()));
            command.addAll(request.daemon());
            steps.add(new Step(command, environment, List.of(target), "", Optional.empty(), line -> false));
        }
        return steps;
    }

    @Override
    public int concurrency(Settings settings) {
        return CONCURRENCY;
    }

    @Override
    public Set<String> nodeVariables() {
        return Set.of("LSB_BIND_CPU_LIST", "LSB_BIND_MEM_LIST");
    }
}
