package io.orrery.cli.help;

import io.orrery.cli.clean.CleanCommand;
import io.orrery.cli.doctor.DoctorCommand;
import io.orrery.cli.info.InfoCommand;
import io.orrery.cli.options.CommandList;
import io.orrery.cli.options.DvmCommands;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.plan.PlanCommand;
import io.orrery.cli.probe.ProbeCommand;
import io.orrery.cli.run.RunCommand;
import io.orrery.command.DvmBundle;
import java.util.ArrayList;
import java.util.List;
import org.osgi.framework.BundleContext;

/** The commands that users are told of. This starts the resident DVM's bundle, which {@code orrery run} does without. */
public record AllCommands(DvmCommands ofDvm) {
    public static AllCommands load(BundleContext context) {
        return new AllCommands(DvmBundle.service(context, DvmCommands.class));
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
