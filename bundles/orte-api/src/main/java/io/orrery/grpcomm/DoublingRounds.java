package io.orrery.grpcomm;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/**
 * An allgather in which the distance to a peer doubles with each round. A daemon sends its own message of a round
 * before it merges the one that it receives, so a message of a later round waits its turn.
 */
public final class DoublingRounds implements Grpcomm.Allgather {
    private final Group group;
    private final IntUnaryOperator peerAtDistance;
    private final List<Contribution> held = new ArrayList<>();
    private final Map<Integer, List<Contribution>> early = new HashMap<>();
    private int round;

    /** Sends the first round. The operator gives the index to send to. */
    public DoublingRounds(Group group, Contribution own, IntUnaryOperator peerAtDistance) {
        this.group = group;
        this.peerAtDistance = peerAtDistance;
        held.add(own);
        sendOrComplete();
    }

    @Override
    public void onMessage(int messageRound, List<Contribution> contributions) {
        early.put(messageRound, contributions);
        for (List<Contribution> next = early.remove(round); next != null; next = early.remove(round)) {
            held.addAll(next);
            round++;
            sendOrComplete();
        }
    }

    private void sendOrComplete() {
        int distance = 1 << round;
        int size = group.daemons().size();
        if (distance >= size) {
            group.complete(held);
        } else {
            // In the last round the peer may lack fewer than are held.
            group.send(
                    peerAtDistance.applyAsInt(distance),
                    round,
                    List.copyOf(held.subList(0, Math.min(distance, size - distance))));
        }
    }
}
