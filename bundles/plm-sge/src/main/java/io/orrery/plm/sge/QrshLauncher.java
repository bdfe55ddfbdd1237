package io.orrery.plm.sge;

import io.orrery.base.RawText;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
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
import java.util.Set;
import org.osgi.service.component.annotations.Component;

/** Starts each daemon as a task of the Grid Engine job, with {@code qrsh -inherit}, whose standard input carries the ticket. */
@Component
@McaComponent(
        framework = "plm",
        component = "sge",
        priority = QrshLauncher.PRIORITY,
        variables = {"plm_sge_qrsh", "plm_sge_args"},
        whenSet = "PE_HOSTFILE")
public final class QrshLauncher implements DaemonLauncher {
    static final int PRIORITY = 50;

    private static final int CONCURRENCY = 64;

    private static final Variable<String> QRSH = Variable.of(
                    "plm_sge_qrsh", ValueType.STRING, "qrsh", "The qrsh command, on PATH or in SGE_BINARY_PATH")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<String> ARGUMENTS = Variable.string(
                    "plm_sge_args", "More options for qrsh, split at blanks")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);

    @Override
    public List<Variable<?>> variables() {
        return List.of(QRSH, ARGUMENTS);
    }

    @Override
    public Offer query(Settings settings) {
        Map<String, String> environment = settings.environment();
        if (environment.getOrDefault("JOB_ID", "").isEmpty()) {
            return new Offer.Decline("JOB_ID is not set, so Grid Engine did not start this shell");
        }
        // Grid Engine sets SGE_RSH_COMMAND only for a job that may start tasks. Setting plm_sge_qrsh skips this check.
        if (environment.containsKey("PE") && !environment.containsKey("SGE_RSH_COMMAND") && !settings.isSet(QRSH)) {
            return new Offer.Decline("the parallel environment '" + environment.get("PE")
                    + "' does not have control_slaves TRUE (SGE_RSH_COMMAND is not set)");
        }
        return qrsh(settings).isEmpty()
                ? new Offer.Decline(settings.get(QRSH) + " is not on PATH or in SGE_BINARY_PATH")
                : new Offer.Accept(PRIORITY);
    }

    /** A job's PATH is a bare default unless it was submitted with -V. */
    private static Optional<Path> qrsh(Settings settings) {
        return Programs.findOnPathOrIn(
                "SGE_BINARY_PATH", settings.get(QRSH), settings.environment(), settings.directory());
    }

    @Override
    public List<Step> steps(Request request) {
        Settings settings = request.settings();
        var qrsh = new ArrayList<>(List.of(RawText.of(qrsh(settings).orElseThrow()), "-inherit", "-noshell"));
        qrsh.addAll(TextFile.words(settings.get(ARGUMENTS)));

        var steps = new ArrayList<Step>();
        for (Target target : request.targets()) {
            var command = new ArrayList<>(qrsh);
            // Not -V, which would carry this node's own variables along, nor -v, which splits values at commas.
            command.addAll(List.of(target.host(), "/usr/bin/env"));
            request.variables().forEach((name, value) -> command.add(name + "=" + value));
            command.addAll(request.daemon());
            steps.add(new Step(command, settings.environment(), List.of(target), "", Optional.empty(), line -> false));
        }
        return steps;
    }

    @Override
    public int concurrency(Settings settings) {
        return CONCURRENCY;
    }

    @Override
    public Set<String> nodeVariables() {
        return Set.of("QUEUE", "SGE_JOB_SPOOL_DIR", "SGE_BINDING", "SGE_HGR_*");
    }
}
