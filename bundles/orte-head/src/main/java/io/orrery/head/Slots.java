package io.orrery.head;

import io.orrery.api.Hosts;
import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.linux.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.wireup.JobMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The slots of this machine, and how many are in use. */
final class Slots {
    static final Variable<Boolean> OVERSUBSCRIBE =
            Variable.flag("rmaps_base_oversubscribe", "Allow more ranks than slots");

    private static final int MAX_RANKS = 10_000_000;

    private final String host = ThisProcess.hostName();
    private final int total;
    private int used;

    Slots(List<Hosts> wishes, Settings settings) {
        long stated = 0;
        for (Hosts wish : wishes) {
            for (String item :
                    wish.list().isEmpty() ? new String[0] : wish.list().split(",", -1)) {
                String[] parts = item.split(":", 2);
                if (!Set.of(host, "localhost", "127.0.0.1").contains(parts[0])
                        || (parts.length > 1 && !parts[1].matches("[1-9]\\d{0,6}"))) {
                    throw new ProblemException(
                            "cannot use the host '" + item + "'",
                            "it is not this machine with a number of slots",
                            "write localhost:N");
                }
                stated += parts.length > 1 ? Integer.parseInt(parts[1]) : 1;
            }
        }
        total = stated > 0
                ? (int) Math.min(stated, MAX_RANKS)
                : ThisProcess.allowedCpus().cardinality();
    }

    /** @throws ProblemException if the job can never fit */
    JobMap place(JobSpec job, Settings settings) {
        var sizes = new ArrayList<Integer>();
        long size = 0;
        for (Program program : job.programs()) {
            sizes.add(program.ranks() == 0 ? total : program.ranks());
            size += sizes.get(sizes.size() - 1);
        }
        if (size > MAX_RANKS || (size > total && !settings.get(OVERSUBSCRIBE))) {
            throw new ProblemException(
                    "cannot place " + size + " ranks",
                    host + " has " + total + " slots",
                    "use -n " + total + ", or pass --oversubscribe");
        }
        return new JobMap(List.of(host), new int[(int) size], sizes, total);
    }

    boolean take(JobMap map, Settings settings) {
        boolean fits = used + map.size() <= total || settings.get(OVERSUBSCRIBE);
        used += fits ? map.size() : 0;
        return fits;
    }

    void giveBack(JobMap map) {
        used -= map.size();
    }
}
