package io.orrery.protocol;

import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.process.UsableMemory;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.Reasons;
import io.orrery.topo.Topology;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;

/**
 * What a daemon tells of its node.
 *
 * @param memory the bytes that its processes can have
 * @param aliases its other names and its addresses, if those are wanted
 */
public record NodeFacts(Topology topology, long memory, List<String> aliases) {
    public static final Variable<Boolean> RETAIN_ALIASES = Variable.flag(
                    "orte_retain_aliases",
                    "Daemons report their host's own name and addresses, which --display-allocation shows")
            .with(Variable.Flag.PER_DVM);

    public static NodeFacts here(Topology topology, Settings settings) {
        var aliases = new ArrayList<String>();
        if (settings.get(RETAIN_ALIASES)) {
            aliases.add(ThisProcess.hostName());
            try {
                NetworkInterface.networkInterfaces()
                        .flatMap(NetworkInterface::inetAddresses)
                        .filter(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())
                        .forEach(address -> aliases.add(address.getHostAddress()));
            } catch (SocketException e) {
                settings.warn("cannot list the addresses of " + ThisProcess.hostName() + ": " + Reasons.of(e));
            }
        }
        return new NodeFacts(topology, UsableMemory.here(), aliases);
    }
}
