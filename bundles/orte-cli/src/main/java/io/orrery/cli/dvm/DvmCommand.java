package io.orrery.cli.dvm;

import io.orrery.api.Orrery;
import io.orrery.base.ProblemException;
import io.orrery.cli.Commands;
import io.orrery.cli.EarlyAnswer;
import io.orrery.cli.OptionTable;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.linux.process.ThisProcess;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The commands of the resident DVM, in the process where they are typed. All but one go to the DVM. */
@Component(
        property = {
            Command.NAME + "=dvm",
            Command.NAME + "=submit",
            Command.NAME + "=ps",
            Command.NAME + "=wait",
            Command.NAME + "=kill",
            Command.NAME + "=component"
        })
public final class DvmCommand implements Command {
    private final Orrery orrery;
    private final BundleContext context;

    @Activate
    public DvmCommand(@Reference Orrery orrery, BundleContext context) {
        this.orrery = orrery;
        this.context = context;
    }

    public static List<OptionTable<?>> options() {
        return List.of(
                DvmStart.options(),
                MachineRequests.STATUS,
                MachineRequests.STOP,
                SubmitRequest.OPTIONS,
                JobListing.OPTIONS,
                JobRequests.WAIT,
                JobRequests.KILL,
                MachineRequests.LIST,
                MachineRequests.INSTALL,
                MachineRequests.REMOVE);
    }

    /** Takes the second word of a command such as {@code dvm start} into its name. */
    static Invocation withFullName(Invocation invocation) {
        String group = invocation.command();
        List<String> words = invocation.arguments();
        if (!group.equals("dvm") && !group.equals("component")) {
            return invocation;
        }
        if (!words.isEmpty() && Commands.asksForHelp(words.get(0))) {
            throw new EarlyAnswer(Commands.help(group));
        }
        if (words.isEmpty()
                || !words.get(0).matches(group.equals("dvm") ? "start|status|stop" : "list|install|remove")) {
            throw Commands.unknown(group, words);
        }
        return invocation.as(group + " " + words.get(0), words.subList(1, words.size()));
    }

    @Override
    public int execute(Invocation invocation) {
        Invocation command = withFullName(invocation);
        DvmAddress address = DvmAddress.of(invocation);
        try {
            if (command.command().equals("dvm start")) {
                return new DvmStart(command, address).execute(orrery, Path.of(context.getProperty("orrery.home")));
            }
            if (command.arguments().stream()
                    .limit(1)
                    .anyMatch(word -> word.startsWith("-") && Commands.asksForHelp(word))) {
                throw new EarlyAnswer(Commands.help(command.command()));
            }
            int socket = address.connect()
                    .orElseThrow(() -> new ProblemException(
                            "no DVM named '" + address.name() + "' is running on " + ThisProcess.hostName(),
                            "",
                            "start one with orrery dvm start, or name another with ORRERY_DVM"));
            return new JavaClient(invocation, address, socket).run();
        } catch (IOException e) {
            throw new ProblemException(
                    "cannot reach the DVM '" + address.name() + "'", Reasons.of(e), "see orrery dvm status");
        }
    }
}
