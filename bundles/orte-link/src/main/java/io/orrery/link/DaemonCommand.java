package io.orrery.link;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.daemon.NodeFactory;
import io.orrery.link.tree.Membership;
import io.orrery.link.tree.Tickets;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.protocol.wire.Wire;
import io.orrery.protocol.wire.WireValues;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code orrery daemon [TICKET]}: what a plm component runs on each node. Help does not list it. */
@Component(property = Command.NAME + "=" + DaemonCommand.COMMAND)
public final class DaemonCommand implements Command {
    public static final String COMMAND = "daemon";

    private final Selector selector;
    private final NodeFactory nodes;
    private final String version;

    @Activate
    public DaemonCommand(@Reference Selector selector, @Reference NodeFactory nodes, BundleContext context) {
        this.selector = selector;
        this.nodes = nodes;
        version = context.getBundle().getVersion().toString();
    }

    @Override
    public int execute(Invocation invocation) {
        List<String> arguments = invocation.arguments();
        try (InputStream in = arguments.isEmpty()
                ? invocation.in()
                : Files.newInputStream(RawText.resolve(invocation.directory(), arguments.get(0)))) {
            Wire.Ticket ticket = Tickets.read(in, version);
            WireValues.limits(ticket.getLimits()).apply();
            Settings settings =
                    WireValues.settings(ticket.getSettings(), invocation.environment(), selector, invocation::warn);
            new RemoteDaemon(
                            Membership.of(Tickets.identify(ticket, invocation.environment()), ticket, settings),
                            selector)
                    .serve(nodes, version, invocation);
            return 0;
        } catch (IOException e) {
            throw new ProblemException(
                    "the daemon on " + ThisProcess.hostName() + " cannot start",
                    Reasons.of(e),
                    arguments.isEmpty()
                            ? ""
                            : "put its ticket where the nodes can read it, with --mca plm_alps_shared_dir");
        }
    }
}
