package io.orrery.dvm;

import io.orrery.api.Job;
import io.orrery.api.Orrery;
import io.orrery.base.ProblemException;
import io.orrery.cli.jobline.DvmOptions;
import io.orrery.cli.options.CommandList;
import io.orrery.cli.options.DvmCommands;
import io.orrery.cli.options.EarlyAnswer;
import io.orrery.command.Invocation;
import io.orrery.command.MachineKeeper;
import io.orrery.dvm.client.JavaClient;
import io.orrery.dvm.commands.DvmCommand;
import io.orrery.dvm.commands.PlainRunServer;
import io.orrery.dvm.commands.PsCommand;
import io.orrery.dvm.protocol.DvmFinder;
import io.orrery.dvm.server.WarmServer;
import io.orrery.linux.SystemError;
import io.orrery.mca.Selector;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The commands of the resident DVM, in the process where they are typed. All but {@code dvm start} go to the DVM. */
@Component
public final class ResidentCommands implements DvmCommands {
    private final Orrery orrery;
    private final Selector selector;
    private final MachineKeeper keeper;
    private final BundleContext context;

    @Activate
    public ResidentCommands(
            @Reference Orrery orrery,
            @Reference Selector selector,
            @Reference MachineKeeper keeper,
            BundleContext context) {
        this.keeper = keeper;
        this.orrery = orrery;
        this.selector = selector;
        this.context = context;
    }

    @Override
    public CommandList list() {
        return DvmCommand.list();
    }

    @Override
    public List<String> served() {
        return Stream.of(DvmCommand.values())
                .filter(command -> command.kind() != DvmCommand.Kind.LOCAL)
                .map(DvmCommand::fullName)
                .toList();
    }

    @Override
    public int execute(Invocation invocation) {
        var words = new ArrayList<>(List.of(invocation.command()));
        words.addAll(invocation.arguments());
        DvmCommand command = DvmCommand.require(words);
        Invocation named = command.invocation(invocation, words);
        var finder = new DvmFinder(invocation.environment());
        try {
            if (command == DvmCommand.START) {
                return new DvmStart(named, finder)
                        .execute(orrery, selector, Path.of(context.getProperty("orrery.home")));
            }
            // Help needs no DVM.
            String first = named.arguments().isEmpty() ? "" : named.arguments().get(0);
            if (first.startsWith("-") && CommandList.asksForHelp(first)) {
                throw new EarlyAnswer(command.help());
            }
            DvmFinder.Found dvm;
            try {
                dvm = finder.connect();
            } catch (ProblemException noDvm) {
                if (command == DvmCommand.PS && PsCommand.executeWithoutDvm(named)) {
                    return 0;
                }
                throw noDvm;
            }
            return new JavaClient(invocation, dvm).run();
        } catch (IOException e) {
            throw unreachable(finder, e);
        }
    }

    @Override
    public void describe(Job job, int socket) throws IOException {
        PlainRunServer.answer(job, socket);
    }

    @Override
    public int runOn(String dvm, Invocation launcher) {
        DvmFinder finder = DvmFinder.of(dvm, launcher.environment());
        try {
            return new JavaClient(DvmOptions.asSubmit(launcher), finder.connect()).run();
        } catch (IOException e) {
            throw unreachable(finder, e);
        }
    }

    @Override
    public int stayWarm(Invocation invocation) {
        try {
            return new WarmServer(invocation, keeper, context).serve();
        } catch (SystemError e) {
            throw new ProblemException("cannot stay warm", Reasons.of(e), e.remedy());
        }
    }

    private static ProblemException unreachable(DvmFinder finder, IOException cause) {
        return new ProblemException(
                "cannot reach the DVM '" + finder.name() + "'", Reasons.of(cause), "see orrery dvm status");
    }
}
