package io.orrery.dvm;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.command.DvmSockets;
import io.orrery.dvm.connected.ConnectedDvm;
import io.orrery.dvm.protocol.DvmFinder;
import io.orrery.dvm.server.EmbeddedServer;
import io.orrery.mca.Selector;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Connects programs to resident DVMs, and opens their own DVMs to the commands. Nothing of that outlives this bundle. */
@Component
public final class ProgramSockets implements DvmSockets {
    private final Selector selector;
    private final Set<Dvm> connections = ConcurrentHashMap.newKeySet();
    private final Set<Server> servers = ConcurrentHashMap.newKeySet();

    @Activate
    public ProgramSockets(@Reference Selector selector) {
        this.selector = selector;
    }

    @Override
    public Dvm connect(String name) {
        var dvm = new ConnectedDvm(DvmFinder.of(name, System.getenv()).connect(), selector);
        connections.add(dvm);
        var unused = dvm.disconnected().thenRun(() -> connections.remove(dvm));
        return dvm;
    }

    @Override
    public Server listen(DvmSpec dvm) {
        var server =
                new EmbeddedServer(DvmFinder.of(dvm.name(), dvm.environment()).toStart(), dvm, servers::remove);
        servers.add(server);
        return server;
    }

    @Deactivate
    void deactivate() {
        connections.forEach(Dvm::close);
        servers.forEach(Server::close);
    }
}
