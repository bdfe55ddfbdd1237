package io.orrery.cli;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.daemon.ExitStatus;
import io.orrery.support.Reasons;
import io.orrery.support.Spelling;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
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
        } catch (ProblemException e) {
            invocation.printError(e.problem().render());
            return ExitStatus.FAILED;
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof ClosedChannelException) {
                return ExitStatus.OUTPUT_CLOSED;
            }
            invocation.printError(
                    new Problem("cannot write the output", Reasons.of(requireNonNull(e.getCause())), "").render());
            return ExitStatus.FAILED;
        }
    }

    private int dispatch(Invocation invocation) {
        List<String> arguments = invocation.arguments();
        SortedMap<String, ServiceReference<Command>> commands = commands();
        if (arguments.isEmpty()) {
            invocation.printError(help(commands));
            return ExitStatus.FAILED;
        }
        String name = arguments.get(0);
        if (List.of("help", "--help", "-help", "-h").contains(name)) {
            if (arguments.size() > 1 && commands.containsKey(arguments.get(1))) {
                return dispatch(invocation.as("", List.of(arguments.get(1), "--help")));
            }
            invocation.print(help(commands));
            return 0;
        }
        if (List.of("--version", "-version", "-V").contains(name)) {
            invocation.print("Orrery " + context.getBundle().getVersion() + "\n");
            return 0;
        }
        ServiceReference<Command> reference = commands.get(name);
        commands.values().removeIf(MainCommand::isHidden);
        Command command = reference == null ? null : context.getService(reference);
        if (command == null) {
            Optional<String> meant = name.startsWith("-")
                    ? Optional.of("run " + String.join(" ", arguments))
                    : Spelling.nearest(name, commands.keySet(), 2);
            throw new ProblemException(
                    "unknown command '" + name + "'",
                    "the commands are " + String.join(", ", commands.keySet()),
                    "orrery " + meant.orElse("--help"));
        }
        return command.execute(invocation.shifted());
    }

    private SortedMap<String, ServiceReference<Command>> commands() {
        var commands = new TreeMap<String, ServiceReference<Command>>();
        try {
            for (ServiceReference<Command> reference :
                    context.getServiceReferences(Command.class, "(!(" + NAME + "=" + MAIN + "))")) {
                commands.put(String.valueOf(reference.getProperty(NAME)), reference);
            }
        } catch (InvalidSyntaxException e) {
            throw new IllegalStateException(e);
        }
        return commands;
    }

    private static boolean isHidden(ServiceReference<Command> command) {
        return command.getProperty(SUMMARY) == null;
    }

    private static String help(SortedMap<String, ServiceReference<Command>> commands) {
        var text = new StringBuilder(
                "Usage: orrery COMMAND [options]\n\nOrrery starts parallel jobs and wires their processes together.\n\n");
        commands.values().removeIf(MainCommand::isHidden);
        commands.forEach(
                (name, reference) -> text.append("  %-8s %s\n".formatted(name, reference.getProperty(SUMMARY))));
        return text + """

                Examples:
                  orrery run -n 4 ./app
                  orrery run --help
                  orrery --version
                """;
    }
}
