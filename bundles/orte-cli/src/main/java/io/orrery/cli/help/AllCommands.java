package io.orrery.cli.help;

import io.orrery.base.ProblemException;
import io.orrery.cli.clean.CleanCommand;
import io.orrery.cli.doctor.DoctorCommand;
import io.orrery.cli.info.InfoCommand;
import io.orrery.cli.options.CommandList;
import io.orrery.cli.options.DvmCommands;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.plan.PlanCommand;
import io.orrery.cli.probe.ProbeCommand;
import io.orrery.cli.run.RunCommand;
import io.orrery.support.BuiltInComponents;
import java.util.ArrayList;
import java.util.List;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;

/** The commands that users are told of. This starts the resident DVM's bundle, which {@code orrery run} does without. */
public record AllCommands(DvmCommands ofDvm) {
    private static final String DVM_BUNDLE = "orte-dvm";

    public static AllCommands load(BundleContext context) {
        ServiceReference<BuiltInComponents> launcher = context.getServiceReference(BuiltInComponents.class);
        if (launcher != null) {
            context.getService(launcher).install(DVM_BUNDLE);
        }
        try {
            for (Bundle bundle : context.getBundles()) {
                if (("io.orrery." + DVM_BUNDLE).equals(bundle.getSymbolicName())) {
                    bundle.start(Bundle.START_TRANSIENT);
                }
            }
        } catch (BundleException e) {
            throw incomplete(String.valueOf(e.getMessage()));
        }
        ServiceReference<DvmCommands> service = context.getServiceReference(DvmCommands.class);
        if (service == null) {
            throw incomplete("the bundle " + DVM_BUNDLE + " is missing");
        }
        return new AllCommands(context.getService(service));
    }

    private static ProblemException incomplete(String cause) {
        return new ProblemException("the installation is incomplete", cause, "unpack or build Orrery again");
    }

    public CommandList list() {
        var all = new ArrayList<OptionTable<?>>(
                List.of(RunCommand.options(), PlanCommand.options(), InfoCommand.options(), ProbeCommand.options()));
        all.addAll(ofDvm.list().commands());
        all.add(DoctorCommand.options());
        all.add(CleanCommand.options());
        return new CommandList(all);
    }
}
