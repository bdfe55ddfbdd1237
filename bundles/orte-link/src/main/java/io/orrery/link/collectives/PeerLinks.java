package io.orrery.link.collectives;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.grpcomm.Contribution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends the steps of collectives straight to daemons that are not this one's neighbours, without I/O. It dials a peer when it first
 * has a step for it, and keeps each step until the peer has acknowledged it. If the link cannot be opened, or closes for any
 * reason, those steps go along the tree, and the {@link Collective} that gets them drops what it has had. So the end of a peer link
 * harms nothing, and only the tree says whether a daemon lives. The port and all links close with the last job that has used them.
 */
public final class PeerLinks {
    /** So many dials in a row that fail look like a firewall, and each costs a round its wait. */
    private static final int MAX_FAILED_DIALS = 2;

    /** The sockets. They call back only later, and never for a link that has been hung up. */
    public interface Sockets {
        /** Returns to how many peers this daemon may have dialled at once. */
        int limit();

        /** Lets peers dial this daemon, if they cannot yet. Returns its address, which is empty if it has none. */
        byte[] listen();

        /** Leads to {@link #onOpened} or {@link #onClosed}. */
        void dial(int peer, byte[] address);

        void send(int peer, Envelope.Gather<?> step);

        void hangUp(int peer);

        /** Closes the port, and the links that peers have dialled. */
        void stopListening();
    }

    private record Unacknowledged(Envelope.Gather<?> step, Runnable release) {
        boolean isOf(int job) {
            return step.signature().job() == job;
        }
    }

    /** Those of a collective's daemons. Each daemon dials so few that it builds no index. */
    private record Addresses(List<Contribution> gathered, Runnable release) {
        byte[] of(int daemon) {
            for (Contribution given : gathered) {
                if (given.daemon() == daemon) {
                    return given.bytes().array();
                }
            }
            throw new IllegalArgumentException("daemon " + daemon + " takes no part");
        }
    }

    private static final class Peer {
        final List<Unacknowledged> steps = new ArrayList<>();
        boolean open;
    }

    private final Sockets sockets;
    private final Collectives.Memory memory;
    private final BiConsumer<Integer, Envelope.Gather<?>> byTree;
    private final Set<Integer> jobs = new HashSet<>();
    private final Map<Signature, Addresses> addresses = new HashMap<>();
    private final BitSet unreachable = new BitSet();

    /** Those that have been dialled, the longest unused first. */
    private final Map<Integer, Peer> dialled = new LinkedHashMap<>();

    private int failedDials;

    PeerLinks(Sockets sockets, Collectives.Memory memory, BiConsumer<Integer, Envelope.Gather<?>> byTree) {
        this.sockets = sockets;
        this.memory = memory;
        this.byTree = byTree;
    }

    /** Returns this daemon's address, which holds until the job is forgotten. */
    byte[] listen(int job) {
        jobs.add(job);
        return sockets.listen();
    }

    /** @throws ProblemException if the daemon cannot hold them */
    void learn(Signature signature, List<Contribution> gathered) {
        addresses.put(signature, new Addresses(gathered, memory.hold(signature.job(), gathered)));
    }

    boolean knowsAddressesOf(Signature signature) {
        return addresses.containsKey(signature);
    }

    void send(int daemon, Envelope.Gather<?> step) {
        Peer peer = dialled.containsKey(daemon) ? dialled.remove(daemon) : dial(daemon, step.signature());
        if (peer == null) {
            byTree.accept(daemon, step);
            return;
        }
        dialled.put(daemon, peer);
        try {
            peer.steps.add(new Unacknowledged(step, memory.hold(step.signature().job(), step.contributions())));
        } catch (ProblemException tooLarge) {
            // The tree's link refuses it too, and fails the job.
            byTree.accept(daemon, step);
            return;
        }
        if (peer.open) {
            sockets.send(daemon, step);
        }
    }

    /** Returns null if the tree must serve. */
    private @Nullable Peer dial(int daemon, Signature signature) {
        byte[] address = requireNonNull(addresses.get(signature)).of(daemon);
        if (address.length == 0 || unreachable.get(daemon) || failedDials >= MAX_FAILED_DIALS || !makeRoom()) {
            return null;
        }
        sockets.dial(daemon, address);
        return new Peer();
    }

    private boolean makeRoom() {
        if (dialled.size() >= sockets.limit()) {
            dialled.entrySet().stream()
                    .filter(link -> link.getValue().steps.isEmpty())
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .ifPresent(idle -> {
                        dialled.remove(idle);
                        sockets.hangUp(idle);
                    });
        }
        return dialled.size() < sockets.limit();
    }

    public void onOpened(int daemon) {
        Peer peer = requireNonNull(dialled.get(daemon));
        peer.open = true;
        failedDials = 0;
        peer.steps.forEach(waiting -> sockets.send(daemon, waiting.step()));
    }

    /** The peer has the oldest of a job's steps. A link keeps the order within each job. */
    public void onAcknowledged(int daemon, int job) {
        for (Iterator<Unacknowledged> steps =
                        requireNonNull(dialled.get(daemon)).steps.iterator();
                steps.hasNext(); ) {
            Unacknowledged oldest = steps.next();
            if (oldest.isOf(job)) {
                steps.remove();
                oldest.release().run();
                return;
            }
        }
    }

    /** The dial has failed, or the link has broken. A peer that has only closed an idle link is dialled again. */
    public void onClosed(int daemon) {
        Peer peer = requireNonNull(dialled.remove(daemon));
        failedDials += peer.open ? 0 : 1;
        unreachable.set(daemon, !peer.steps.isEmpty());
        for (Unacknowledged lost : peer.steps) {
            byTree.accept(daemon, lost.step());
            lost.release().run();
        }
    }

    void forget(int job) {
        for (Peer peer : dialled.values()) {
            peer.steps.stream()
                    .filter(each -> each.isOf(job))
                    .forEach(each -> each.release().run());
            peer.steps.removeIf(each -> each.isOf(job));
        }
        for (Signature signature : List.copyOf(addresses.keySet())) {
            if (signature.job() == job) {
                requireNonNull(addresses.remove(signature)).release().run();
            }
        }
        if (jobs.remove(job) && jobs.isEmpty()) {
            dialled.keySet().forEach(sockets::hangUp);
            dialled.clear();

            unreachable.clear();
            failedDials = 0;
            sockets.stopListening();
        }
    }
}
