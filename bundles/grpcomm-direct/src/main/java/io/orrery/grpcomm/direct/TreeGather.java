package io.orrery.grpcomm.direct;

import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Gathers along the routing tree, cut down to the participants: each reports to its nearest participating ancestor,
 * or else to the first participant. So daemons outside the group keep no state, and n daemons send 2(n - 1) messages.
 * A large result goes down in pieces, which each daemon passes on as they come, so that the tree's levels work at once.
 */
final class TreeGather implements Grpcomm.Allgather {
    private static final int REPORT = 0;
    private static final int RELEASE = 1;

    /** A piece ends with the contribution that brings it to this size. */
    private static final int PIECE_BYTES = 256 * 1024;

    private final Group group;
    private final List<Integer> reporters = new ArrayList<>();
    private final List<Contribution> held = new ArrayList<>();
    private final List<Contribution> released = new ArrayList<>();
    private int reports;

    TreeGather(Group group, Contribution own) {
        this.group = group;
        // The first participant also takes those that have no participating ancestor, so it searches the whole tree.
        findReporters(group.index() == 0 ? 0 : group.daemons().get(group.index()));
        held.add(own);
        reportIfComplete();
    }

    private void findReporters(int below) {
        for (int child : group.tree().childrenOf(below)) {
            int index = Collections.binarySearch(group.daemons(), child);
            if (index > 0) {
                reporters.add(index);
            } else {
                findReporters(child);
            }
        }
    }

    @Override
    public void onMessage(int round, List<Contribution> contributions) {
        if (round == RELEASE) {
            release(contributions);
            return;
        }
        held.addAll(contributions);
        reports++;
        reportIfComplete();
    }

    private void reportIfComplete() {
        if (reports < reporters.size()) {
            return;
        }
        if (group.index() == 0) {
            releaseInPieces();
            return;
        }
        int index = -1;
        for (int above = group.tree().parentOf(group.daemons().get(group.index()));
                above >= 0 && index < 0;
                above = group.tree().parentOf(above)) {
            index = Collections.binarySearch(group.daemons(), above);
        }
        group.send(Math.max(0, index), REPORT, held);
    }

    private void releaseInPieces() {
        int start = 0;
        long bytes = 0;
        for (int end = 1; end <= held.size(); end++) {
            bytes += held.get(end - 1).bytes().capacity();
            if (bytes >= PIECE_BYTES || end == held.size()) {
                release(held.subList(start, end));
                start = end;
                bytes = 0;
            }
        }
    }

    private void release(List<Contribution> piece) {
        for (int reporter : reporters) {
            group.send(reporter, RELEASE, piece);
        }
        released.addAll(piece);
        if (released.size() == group.daemons().size()) {
            group.complete(released);
        }
    }
}
