package io.orrery.head;

import io.orrery.linux.ThisProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells which host names stand for this machine. */
final class LocalNames implements Predicate<String> {
    private final String hostName = ThisProcess.hostName();
    private final String schedulersName;
    private final boolean mayResolve;
    private final Map<String, Boolean> answers = new HashMap<>();
    private @Nullable Set<InetAddress> addresses;

    /** @param mayResolve whether to ask the name service about a name that starts as ours does */
    LocalNames(boolean mayResolve, Map<String, String> environment) {
        schedulersName = environment.getOrDefault("SLURMD_NODENAME", hostName);
        this.mayResolve = mayResolve;
    }

    String hostName() {
        return hostName;
    }

    @Override
    public synchronized boolean test(String name) {
        if (name.equalsIgnoreCase(hostName)
                || name.equalsIgnoreCase(schedulersName)
                || name.equalsIgnoreCase("localhost")
                || name.equalsIgnoreCase("localhost.localdomain")
                || name.equalsIgnoreCase(firstLabel(hostName))) {
            return true;
        }
        boolean numeric = name.contains("::")
                || (Character.isDigit(name.charAt(0))
                        && name.matches("((25[0-5]|(2[0-4]|1?\\d)?\\d)(\\.|$)){4}(?<!\\.)"));
        return (numeric || (mayResolve && firstLabel(name).equalsIgnoreCase(firstLabel(hostName))))
                && answers.computeIfAbsent(name, this::hasLocalAddress);
    }

    private boolean hasLocalAddress(String name) {
        try {
            if (addresses == null) {
                addresses = NetworkInterface.networkInterfaces()
                        .flatMap(NetworkInterface::inetAddresses)
                        .collect(Collectors.toSet());
            }
            for (InetAddress address : InetAddress.getAllByName(name)) {
                if (address.isLoopbackAddress() || addresses.contains(address)) {
                    return true;
                }
            }
            return false;
        } catch (IOException unknown) {
            return false;
        }
    }

    private static String firstLabel(String name) {
        int dot = name.indexOf('.');
        return dot < 0 ? name : name.substring(0, dot);
    }
}
