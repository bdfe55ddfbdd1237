package io.orrery.node.daemon;

import io.orrery.base.ProblemException;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.daemon.Network;
import io.orrery.daemon.NodeFactory;
import io.orrery.headline.Headline;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Selector;
import io.orrery.support.Reasons;
import java.io.IOException;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code orrery daemon [TICKET]}: what a plm component runs on each node. Help does not list it. */
@Component(property = Command.NAME + "=" + Network.DAEMON_COMMAND)
public final class DaemonCommand implements Command {
    private final Selector selector;
    private final NodeFactory nodes;
    private final Network.TicketReader tickets;

    @Activate
    public DaemonCommand(
            @Reference Selector selector, @Reference NodeFactory nodes, @Reference Network.TicketReader tickets) {
        this.selector = selector;
        this.nodes = nodes;
        this.tickets = tickets;
    }

    @Override
    public int execute(Invocation invocation) {
        try {
            Network.Ticket ticket =
                    tickets.read(invocation.arguments(), invocation.in(), invocation.environment(), invocation::warn);
            ticket.limits().apply();
            new RemoteDaemon(ticket, selector, nodes).serve(invocation);
            return 0;
        } catch (IOException e) {
            throw new ProblemException(
                    Headline.DAEMON_FAILED.with(ThisProcess.hostName() + " cannot start"), Reasons.of(e), "");
        } finally {
            selector.closeIdle();
        }
    }
}
