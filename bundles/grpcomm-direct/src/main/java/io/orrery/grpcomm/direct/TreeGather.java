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
 */
final class TreeGather implements Grpcomm.Allgather {
    private static final int REPORT = 0;
    private static final int RELEASE = 1;

    private final Group group;
    private final List<Integer> reporters = new ArrayList<>();
    private final List<Contribution> held = new ArrayList<>();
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
            release(held);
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

    private void release(List<Contribution> all) {
        for (int reporter : reporters) {
            group.send(reporter, RELEASE, all);
        }
        group.complete(all);
    }
}
