package io.orrery.wireup.pmix;

import io.orrery.linux.Signals;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Turns PMIx_Job_control into signals. libpmix itself serves the requests to remove files. */
final class JobControl {
    private static final Map<String, Integer> SIGNALS = Map.of(
            "pmix.jctrl.kill", Signals.KILL,
            "pmix.jctrl.term", Signals.TERM,
            "pmix.jctrl.pause", Signals.STOP,
            "pmix.jctrl.resume", Signals.CONT);
    private static final String ANY_SIGNAL = "pmix.jctrl.sig";
    private static final int LAST_SIGNAL = 64;

    private JobControl() {}

    /** @param known whether a namespace is that of a job which this one has spawned or connected to */
    static CompletableFuture<Control> obey(WireupJob job, Predicate<String> known, Control request) {
        List<Info> directives = Info.decode(request.parts().get(1));
        List<Info> actions = directives.stream()
                .filter(entry ->
                        entry.key().startsWith("pmix.jctrl.") && !entry.key().equals("pmix.jctrl.id"))
                .filter(entry -> Info.isSet(directives, entry.key()))
                .toList();
        if (actions.size() != 1 || !(SIGNALS.containsKey(actions.get(0).key()) || Info.isSet(actions, ANY_SIGNAL))) {
            return refuse(request, Status.NOT_SUPPORTED);
        }
        int signal = SIGNALS.getOrDefault(actions.get(0).key(), actions.get(0).number());
        Optional<Map<String, BitSet>> targets = request.info().isEmpty()
                ? Optional.of(Map.of(request.namespace(), new BitSet()))
                : Gathering.of(request).map(Gathering::ranks);
        if (signal < 1 || signal > LAST_SIGNAL || targets.isEmpty()) {
            return refuse(request, Status.BAD_PARAMETER);
        }
        if (!targets.get().keySet().stream().allMatch(known.or(request.namespace()::equals))) {
            return refuse(request, Status.NOT_FOUND);
        }
        return Names.all(
                        List.copyOf(targets.get().entrySet()),
                        target -> job.universe().signal(Namespaces.jobOf(target.getKey()), target.getValue(), signal))
                .handle((done, failure) ->
                        request.answer(failure == null ? Status.SUCCESS : Status.NOT_FOUND, List.of()));
    }

    private static CompletableFuture<Control> refuse(Control request, int status) {
        return CompletableFuture.completedFuture(request.answer(status, List.of()));
    }
}
