package io.orrery.head.settings;

import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells which host names stand for this machine. */
public final class LocalNames implements Predicate<String> {
    private static final Variable<Boolean> KEEP_DOMAIN = Variable.flag(
                    "orte_keep_fqdn_hostnames",
                    "Call this machine by its full name. If not, its name is cut at the first dot; names in host lists stay as written")
            .with(Variable.Flag.PER_DVM);
    private static final Variable<Boolean> SHOW_RESOLVED = Variable.flag(
                    "orte_show_resolved_nodenames",
                    "--display-allocation shows the other names that were found to stand for this machine")
            .with(Variable.Flag.PER_DVM);
    public static final List<Variable<?>> VARIABLES = List.of(KEEP_DOMAIN, SHOW_RESOLVED);

    private final String hostName = ThisProcess.hostName();
    private final Settings settings;
    private final Set<String> resolved = new LinkedHashSet<>();
    private final String schedulersName;
    private final boolean mayResolve;
    private final Map<String, Boolean> answers = new HashMap<>();
    private @Nullable Set<InetAddress> addresses;

    /** @param mayResolve whether to ask the name service about a name that starts as ours does */
    public LocalNames(boolean mayResolve, Settings settings) {
        this.settings = settings;
        schedulersName = settings.environment().getOrDefault("SLURMD_NODENAME", hostName);
        this.mayResolve = mayResolve;
    }

    String hostName() {
        return settings.get(KEEP_DOMAIN) || isNumeric(hostName) ? hostName : firstLabel(hostName);
    }

    /** Returns the names that have been found to be this machine's, if those are to be shown. */
    public synchronized List<String> aliases() {
        return settings.get(SHOW_RESOLVED) ? List.copyOf(resolved) : List.of();
    }

    @Override
    public synchronized boolean test(String name) {
        boolean local = isLocal(name);
        if (local) {
            resolved.add(name);
        }
        return local;
    }

    private static boolean isNumeric(String name) {
        return name.contains("::")
                || (Character.isDigit(name.charAt(0))
                        && name.matches("((25[0-5]|(2[0-4]|1?\\d)?\\d)(\\.|$)){4}(?<!\\.)"));
    }

    private boolean isLocal(String name) {
        if (name.equalsIgnoreCase(hostName)
                || name.equalsIgnoreCase(schedulersName)
                || name.equalsIgnoreCase("localhost")
                || name.equalsIgnoreCase("localhost.localdomain")
                || name.equalsIgnoreCase(firstLabel(hostName))) {
            return true;
        }
        return (isNumeric(name) || (mayResolve && firstLabel(name).equalsIgnoreCase(firstLabel(hostName))))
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
