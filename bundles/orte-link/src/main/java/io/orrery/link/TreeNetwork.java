package io.orrery.link;

import io.orrery.base.ProblemException;
import io.orrery.daemon.Network;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.headline.Headline;
import io.orrery.link.launch.DaemonStarter;
import io.orrery.link.launch.GuardedLauncher;
import io.orrery.link.launch.SshFallback;
import io.orrery.link.launch.TicketSource;
import io.orrery.link.transport.Credentials;
import io.orrery.link.transport.Interfaces;
import io.orrery.link.tree.Membership;
import io.orrery.link.tree.Tickets;
import io.orrery.link.tree.Trees;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Limits;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Declarations;
import io.orrery.mca.Framework;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.wire.Wire;
import io.orrery.protocol.wire.WireValues;
import io.orrery.support.MemoryBudget;
import io.orrery.support.NodeVariables;
import io.orrery.support.Reasons;
import io.orrery.support.Secrets;
import io.orrery.support.Timeouts;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Starts a virtual machine's daemons with the selected plm component, and lets each of them join it. */
@Component(service = {Network.class, Network.TicketReader.class, Declarations.class})
public final class TreeNetwork implements Network, Network.TicketReader, Declarations {
    private final Selector selector;
    private final String version;

    @Activate
    public TreeNetwork(@Reference Selector selector, BundleContext context) {
        this.selector = selector;
        version = context.getBundle().getVersion().toString();
    }

    @Override
    public Daemons start(
            EventLoop loop,
            MemoryBudget memory,
            Settings settings,
            List<DaemonLauncher.Target> targets,
            int allocatedNodes,
            Listener listener) {
        try (Selection<DaemonLauncher> launchers = launchers(
                selector,
                settings,
                targets.isEmpty() ? "another node" : targets.get(0).host())) {
            var launcher = new GuardedLauncher(launchers.winners().get(0));

            if (allocatedNodes > 0) {
                SshFallback.warnOf(launchers, selector, settings);
            }

            Wire.Ticket.Builder ticket = Wire.Ticket.newBuilder()
                    .setSecret(Secrets.hex(32))
                    .setHeadName(ThisProcess.hostName())
                    .setSettings(WireValues.settings(settings, Map.of()).toBuilder()
                            .addAllAssignments(
                                    WireValues.pairs(Map.of(DaemonLauncher.FRAMEWORK.name(), launcher.name()))))
                    .addAllNodeVariables(launcher.nodeVariables())
                    .setAlongTree(launcher.launchesAlongTree(settings))
                    .setUnencrypted(!settings.get(Credentials.ENCRYPT))
                    .setLimits(WireValues.limits(Limits.ofThisProcess()))
                    .setHosts(Tickets.encode(targets));
            return new HeadDaemons(
                    loop,
                    memory,
                    Membership.of(Trees.HEAD, ticket.build(), settings),
                    selector,
                    launcher,
                    allocatedNodes,
                    version,
                    listener);
        } catch (IOException e) {
            throw new ProblemException(
                    Headline.CANNOT_READ.with("this process's limits"), Reasons.of(e), "mount /proc");
        }
    }

    @Override
    public Ticket read(
            List<String> arguments, InputStream in, Map<String, String> environment, Consumer<String> warnings)
            throws IOException {
        Wire.Ticket ticket = TicketSource.read(arguments, in, version);
        Settings settings = WireValues.settings(ticket.getSettings(), environment, selector, warnings);
        return new DaemonTicket(
                Membership.of(Tickets.identify(ticket, environment), ticket, settings), selector, version);
    }

    @Override
    public List<Framework<?>> frameworks() {
        return List.of(DaemonLauncher.FRAMEWORK, Grpcomm.FRAMEWORK);
    }

    @Override
    public List<Variable<?>> variables() {
        var variables = new ArrayList<Variable<?>>(
                List.of(Timeouts.HEARTBEAT_SECONDS, DaemonStarter.PREFIX, DaemonStarter.AGENT));
        variables.add(NodeVariables.OF_THE_SITE);

        variables.addAll(DaemonStarter.TICKET_VARIABLES);
        variables.addAll(List.of(Credentials.ENCRYPT, Credentials.LIBRARIES, PeerSockets.LIMIT));
        variables.addAll(Trees.VARIABLES);
        variables.addAll(Interfaces.VARIABLES);
        return variables;
    }

    /** Returns a selection that has a winner. */
    static Selection<DaemonLauncher> launchers(Selector selector, Settings settings, String host) {
        Selection<DaemonLauncher> launchers = selector.select(DaemonLauncher.FRAMEWORK, settings);
        if (launchers.winners().isEmpty()) {
            throw new ProblemException(
                    Headline.NO_LAUNCHER.with(host),
                    launchers.declines(),
                    "install ssh, or run inside a scheduler's allocation");
        }
        return launchers;
    }
}
