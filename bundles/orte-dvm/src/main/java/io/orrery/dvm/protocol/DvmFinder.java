package io.orrery.dvm.protocol;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.linux.process.ThisProcess;
import io.orrery.support.BatchJobs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Decides which DVM a command means, from {@code ORRERY_DVM} and the scheduler's job that it runs in.
 * {@code libexec/client.c} follows the same rules, and leaves it to this class to explain a failure.
 */
public final class DvmFinder {
    public static final String VARIABLE = "ORRERY_DVM";
    private static final int MAX_NAME_LENGTH = 64;
    private static final Pattern VALUE =
            Pattern.compile("(?<name>[\\w.-]{0," + MAX_NAME_LENGTH + "})(@(?<allocation>[\\w-]+))?");

    /** The DVM that this command would start. */
    private final DvmAddress own;

    /** The DVM that the variable names with its allocation, if it does. */
    private final Optional<DvmAddress> chosen;

    /** A DVM, and a socket that is connected to it. */
    public record Found(DvmAddress address, int socket) {}

    public DvmFinder(Map<String, String> environment) {
        String text = environment.getOrDefault(VARIABLE, "");
        Matcher value = VALUE.matcher(text);
        if (!value.matches()) {
            throw invalid(VARIABLE, text);
        }
        String name = value.group("name").isEmpty() ? "default" : value.group("name");
        own = new DvmAddress(name, BatchJobs.allocationOf(environment));
        chosen = Optional.ofNullable(value.group("allocation")).map(allocation -> new DvmAddress(name, allocation));
    }

    /** For a program, which may give the name itself. If that is empty, the environment does. */
    public static DvmFinder of(String name, Map<String, String> environment) {
        if (!VALUE.matcher(name).matches()) {
            throw invalid("a DVM's name", name);
        }
        var named = new HashMap<>(environment);
        if (!name.isEmpty()) {
            named.put(VARIABLE, name);
        }
        return new DvmFinder(named);
    }

    private static ProblemException invalid(String what, String text) {
        return new ProblemException(
                Headline.INVALID_VALUE.with(what),
                "'" + text + "' is not a name of up to " + MAX_NAME_LENGTH
                        + " letters, digits, dots, dashes and underscores",
                "choose another");
    }

    /** Returns the name, without any allocation. */
    public String name() {
        return own.name();
    }

    /** Returns where a new DVM listens. */
    public DvmAddress toStart() {
        if (chosen.isPresent() && !chosen.get().equals(own)) {
            throw new ProblemException(
                    "cannot start the DVM '" + chosen.get() + "'",
                    "a DVM belongs to the allocation that starts it, and this command runs "
                            + (own.allocation().isEmpty() ? "in none" : "in " + own.allocation()),
                    "set " + VARIABLE + "=" + own.name());
        }
        return own;
    }

    /** @throws ProblemException if there is no such DVM, or several */
    public Found connect() {
        DvmAddress first = chosen.orElse(own);
        Optional<Found> found = tryToConnect(first);
        if (found.isPresent()) {
            return found.get();
        }
        List<DvmAddress> namesakes = first.namesakes();
        if (chosen.isEmpty() && !own.allocation().isEmpty()) {
            found = tryToConnect(new DvmAddress(own.name(), ""));
        } else if (chosen.isEmpty() && namesakes.size() == 1) {
            found = tryToConnect(namesakes.get(0));
        } else if (chosen.isEmpty() && namesakes.size() > 1) {
            throw new ProblemException(
                    "several DVMs named '" + own.name() + "' are running on " + ThisProcess.hostName(),
                    "each belongs to an allocation: " + list(namesakes),
                    "choose one, as in " + VARIABLE + "=" + namesakes.get(0));
        }
        return found.orElseThrow(() -> new ProblemException(
                Headline.NO_SUCH_DVM.with(
                        chosen.isPresent() ? first : own.name(),
                        ThisProcess.hostName()
                                + (chosen.isPresent()
                                                || namesakes.isEmpty()
                                                || own.allocation().isEmpty()
                                        ? ""
                                        : " in this allocation, " + own.allocation())),
                namesakes.isEmpty() ? "" : "other allocations have " + list(namesakes),
                "start one with orrery dvm start, or name another with " + VARIABLE));
    }

    private static Optional<Found> tryToConnect(DvmAddress address) {
        OptionalInt socket = address.connect();
        return socket.isPresent() ? Optional.of(new Found(address, socket.getAsInt())) : Optional.empty();
    }

    private static String list(List<DvmAddress> addresses) {
        return addresses.stream().map(DvmAddress::toString).collect(Collectors.joining(", "));
    }
}
