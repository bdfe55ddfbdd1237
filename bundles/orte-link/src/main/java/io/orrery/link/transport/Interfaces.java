package io.orrery.link.transport;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.TextFile;
import io.orrery.support.VariableNames;
import java.io.IOException;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;

/** The addresses on which a daemon listens. */
public final class Interfaces {
    private static final Variable<String> INCLUDE = Variable.string(
                    VariableNames.OOB_TCP_IF_INCLUDE,
                    "The only interfaces for links between daemons: names or subnets, as in ib0,10.1.0.0/16")
            .atLevel(2)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<String> EXCLUDE = Variable.string(
                    "oob_tcp_if_exclude", "Interfaces that those links avoid")
            .atLevel(2)
            .with(Variable.Flag.PER_DVM);

    public static final List<Variable<?>> VARIABLES = List.of(INCLUDE, EXCLUDE);

    private Interfaces() {}

    /** Loopback counts only if it is asked for, or if there is nothing else. */
    static List<InetAddress> usable(Settings settings) throws IOException {
        var usable = new ArrayList<InetAddress>();
        var present = new StringJoiner(", ");
        boolean narrowed = !settings.get(INCLUDE).isEmpty();
        for (NetworkInterface device : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            for (InetAddress address : Collections.list(device.getInetAddresses())) {
                // A link-local IPv6 address means nothing without the peer's own name for the link.
                if (device.isUp() && !(address instanceof Inet6Address && address.isLinkLocalAddress())) {
                    present.add(device.getName() + " " + address.getHostAddress());
                    if ((!narrowed || matches(INCLUDE, device, address, settings))
                            && !matches(EXCLUDE, device, address, settings)) {
                        usable.add(address);
                    }
                }
            }
        }
        if (usable.isEmpty()) {
            throw new ProblemException(
                    Headline.NO_INTERFACE.with(
                            ThisProcess.hostName(),
                            INCLUDE + "=" + settings.get(INCLUDE) + " and " + EXCLUDE + "=" + settings.get(EXCLUDE)),
                    "it has " + present,
                    "name one of those");
        }
        if (!narrowed && !usable.stream().allMatch(InetAddress::isLoopbackAddress)) {
            usable.removeIf(InetAddress::isLoopbackAddress);
        }
        return usable;
    }

    private static boolean matches(
            Variable<String> list, NetworkInterface device, InetAddress address, Settings settings) {
        boolean matches = false;
        for (String item : TextFile.words(settings.get(list).replace(',', ' '))) {
            matches |= item.contains("/") ? inSubnet(address, item, list) : item.equals(device.getName());
        }
        return matches;
    }

    private static boolean inSubnet(InetAddress address, String subnet, Variable<String> list) {
        try {
            // The pattern keeps a host name, which would be resolved, from getByName.
            if (subnet.matches("((\\d{1,3}\\.){3}\\d{1,3}|[0-9a-fA-F]*:[0-9a-fA-F:]*)/\\d{1,3}")) {
                byte[] network = InetAddress.getByName(subnet.split("/")[0]).getAddress();
                int hostBits = Byte.SIZE * network.length - Integer.parseInt(subnet.split("/")[1]);
                if (hostBits >= 0) {
                    return network.length == address.getAddress().length
                            && new BigInteger(1, network)
                                            .xor(new BigInteger(1, address.getAddress()))
                                            .bitLength()
                                    <= hostBits;
                }
            }
        } catch (UnknownHostException e) {
            throw badSubnet(subnet, list);
        }
        throw badSubnet(subnet, list);
    }

    private static ProblemException badSubnet(String subnet, Variable<String> list) {
        return new ProblemException(
                Headline.INVALID_VALUE.with(list), "'" + subnet + "' is not a subnet", "write it as 10.1.0.0/16");
    }

    static String describe(Wire.Address address) {
        try {
            return InetAddress.getByAddress(HexFormat.of().parseHex(address.getHex()))
                            .getHostAddress() + " port " + address.getPort();
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(address.getHex(), e);
        }
    }
}
