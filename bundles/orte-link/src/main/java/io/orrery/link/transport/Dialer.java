package io.orrery.link.transport;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.headline.Headline;
import io.orrery.link.tree.Membership;
import io.orrery.linux.SystemError;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.socket.Tcp;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.Reasons;
import io.orrery.support.Scheduler;
import io.orrery.support.Timeouts;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Dials all of a daemon's addresses side by side, and keeps the first link on which that daemon proves itself. */
public final class Dialer implements Link.Owner {
    private static final Duration PAUSE = Duration.ofMillis(250);
    private static final int TRIES = 8;

    /**
     * Whom to dial.
     *
     * @param silence after which a link is given up
     * @param patience after which all dialling is
     */
    public record Call(int daemon, String name, List<Wire.Address> addresses, Duration silence, Duration patience) {
        public static Call to(int daemon, List<Wire.Address> addresses, Membership membership) {
            // It gives up before whoever started this daemon does, so that they can quote why.
            return new Call(
                    daemon,
                    membership.nameOf(daemon),
                    addresses,
                    Timeouts.heartbeat(membership.settings()),
                    Timeouts.launch(membership.settings()).dividedBy(2));
        }
    }

    private final EventLoop loop;
    private final Credentials credentials;
    private final Call call;
    private final Consumer<Link> onConnected;
    private final Consumer<Problem> onFailed;
    private final Map<Link, Wire.Address> attempts = new HashMap<>();
    private final Map<Wire.Address, String> failures = new LinkedHashMap<>();
    private final Map<Wire.Address, Integer> tries = new HashMap<>();
    private final Scheduler.Timer deadline;
    private boolean over;

    public Dialer(
            EventLoop loop,
            Pauses pauses,
            Credentials credentials,
            Call call,
            Consumer<Link> onConnected,
            Consumer<Problem> onFailed) {
        this.loop = loop;
        this.credentials = credentials;
        this.call = call;
        this.onConnected = onConnected;
        this.onFailed = onFailed;
        deadline = pauses.deadline(call.patience(), this::giveUp);
        call.addresses().forEach(this::dial);
    }

    private void dial(Wire.Address address) {
        try {
            if (!over) {
                attempts.put(
                        new Link(
                                loop,
                                Tcp.connect(address.getHex(), address.getPort()),
                                credentials,
                                call.daemon(),
                                true,
                                call.silence(),
                                this),
                        address);
            }
        } catch (SystemError e) {
            retry(address, Reasons.of(e));
        }
    }

    /** An acceptor that is crowded drops callers, so one failure is not the last word. */
    private void retry(Wire.Address address, String reason) {
        failures.put(address, reason);
        if (tries.merge(address, 1, Integer::sum) < TRIES) {
            loop.after(PAUSE, () -> dial(address));
        } else if (call.addresses().stream().allMatch(each -> tries.getOrDefault(each, 0) >= TRIES)) {
            giveUp();
        }
    }

    @Override
    public void onAuthenticated(Link link) {
        attempts.remove(link);
        end();
        onConnected.accept(link);
    }

    @Override
    public void onMessage(Link link, Message message) {
        throw new IllegalStateException("the link has been handed over");
    }

    @Override
    public void onBroken(Link link, String reason) {
        retry(requireNonNull(attempts.remove(link)), reason);
    }

    private void giveUp() {
        end();
        String cause = call.addresses().stream()
                .map(address -> Interfaces.describe(address) + ": " + failures.getOrDefault(address, "no answer"))
                .collect(Collectors.joining("\n"));
        onFailed.accept(new Problem(
                Headline.CANNOT_REACH_PARENT.with(ThisProcess.hostName(), call.name()),
                cause,
                "open the firewall between them, or name their network with --mca oob_tcp_if_include"));
    }

    /** Dials no more, and tells nobody. */
    public void end() {
        over = true;
        deadline.cancel();
        attempts.keySet().forEach(Link::close);
    }
}
