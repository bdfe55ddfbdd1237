package io.orrery.cli;

import io.orrery.api.Orrery;
import io.orrery.cli.doctor.DoctorCommand;
import io.orrery.cli.help.AllCommands;
import io.orrery.cli.options.CommandList;
import io.orrery.cli.options.DvmCommands;
import io.orrery.cli.options.EarlyAnswer;
import io.orrery.cli.output.Outcomes;
import io.orrery.command.Command;
import io.orrery.command.DvmBundle;
import io.orrery.command.Invocation;
import io.orrery.mca.Selector;
import io.orrery.protocol.ExitStatus;
import java.util.List;
import java.util.Optional;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;

/** Finds the command that a command line names, and prints what it refuses. */
@Component(property = Command.NAME + "=" + Command.MAIN)
public final class MainCommand implements Command {
    private final BundleContext context;

    @Activate
    public MainCommand(BundleContext context) {
        this.context = context;
    }

    @Override
    public int execute(Invocation invocation) {
        try {
            return dispatch(invocation);
        } catch (RuntimeException e) {
            return Outcomes.report(e, invocation);
        }
    }

    private int dispatch(Invocation invocation) {
        List<String> arguments = invocation.arguments();
        if (arguments.isEmpty()) {
            invocation.printError(AllCommands.load(context).list().help(""));
            return ExitStatus.FAILED;
        }
        String name = arguments.get(0);
        if (CommandList.asksForHelp(name)) {
            throw new EarlyAnswer(
                    AllCommands.load(context).list().help(String.join(" ", arguments.subList(1, arguments.size()))));
        }
        if (List.of("--version", "-version", "-V").contains(name)) {
            throw new EarlyAnswer(CommandList.version() + "\n");
        }
        if (name.equals(DoctorCommand.WORD)) {
            return new DoctorCommand(service(Orrery.class), service(Selector.class)).execute(invocation.shifted());
        }
        if (name.equals(DvmCommands.STAY_WARM) && arguments.size() == 2) {
            return DvmBundle.service(context, DvmCommands.class).stayWarm(invocation.shifted());
        }
        Optional<Command> own = find(name);
        if (own.isPresent()) {
            return own.get().execute(invocation.shifted());
        }
        AllCommands all = AllCommands.load(context);
        if (name.contains(" ") || !all.ofDvm().list().has(name)) {
            throw all.list().unknown("", arguments);
        }
        return all.ofDvm().execute(invocation.shifted());
    }

    private <T> T service(Class<T> type) {
        return context.getService(context.getServiceReference(type));
    }

    private Optional<Command> find(String name) {
        if (!name.matches("[a-z]+") || name.equals(MAIN)) {
            return Optional.empty();
        }
        try {
            for (ServiceReference<Command> command :
                    context.getServiceReferences(Command.class, "(" + NAME + "=" + name + ")")) {
                return Optional.ofNullable(context.getService(command));
            }
            return Optional.empty();
        } catch (InvalidSyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
