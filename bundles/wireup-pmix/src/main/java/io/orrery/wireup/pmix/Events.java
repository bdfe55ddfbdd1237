package io.orrery.wireup.pmix;

import io.orrery.support.Frames;
import io.orrery.wireup.Universe;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Passes an event that a rank has raised on to the other nodes. libpmix has told the ranks here itself. */
final class Events {

    private static final int NODE = 2;
    private static final int NAMESPACE = 3;
    private static final int CHOSEN = 6;
    private static final int PROCESS = 7;

    /** Marks of the server that took the event. All of ours have one name, and would take it for their own. */
    private static final Set<String> SERVERS_MARKS = Set.of("pmix.evproxy", "pmix.srvr.internal.notify");

    private Events() {}

    /** @param others the jobs that this one has spawned or connected to */
    static void forward(WireupJob job, Collection<Universe.OtherJob> others, Control raised) {
        long range = raised.token();
        if (range == NODE || range == PROCESS) {
            return;
        }
        List<Info> info = raised.info().stream()
                .filter(entry -> !SERVERS_MARKS.contains(entry.key()))
                .toList();
        byte[] event = Frames.flatten(new Control(
                        Control.Kind.NOTIFY,
                        raised.namespace(),
                        raised.rank(),
                        raised.value(),
                        range,
                        List.of(Info.encode(info)))
                .encode());
        // A node's jobs share a server, which tells all of its clients that are in range.
        var told = new HashSet<>(Set.of(job.map().nodes().get(job.node())));
        List<String> own = job.map().nodes();
        if (range != CHOSEN || isChosen(raised.namespace(), info)) {
            for (int node = 0; node < own.size(); node++) {
                if (told.add(own.get(node))) {
                    job.send(node, event);
                }
            }
        }
        for (Universe.OtherJob other : others) {
            if (range != NAMESPACE && (range != CHOSEN || isChosen(Namespaces.of(other), info))) {
                for (int node = 0; node < other.map().nodes().size(); node++) {
                    if (told.add(other.map().nodes().get(node))) {
                        // A job that has ended needs no news.
                        var unused = job.universe().send(other.name(), node, event);
                    }
                }
            }
        }
    }

    /** The range is one process, or an array of them. */
    private static boolean isChosen(String namespace, List<Info> info) {
        return Info.find(info, "pmix.evrange").stream()
                .flatMap(range -> Stream.concat(Stream.of(range), range.entries().stream()))
                .anyMatch(proc -> proc.text().equals(namespace));
    }
}
