package io.orrery.link.launch;

import io.orrery.mca.Lease;
import io.orrery.mca.Offer;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.plm.DaemonLauncher;
import io.orrery.ras.AllocationSource;
import java.util.List;

/** Warns when ssh starts the daemons inside a scheduler's job, where many sites forbid it. */
public final class SshFallback {
    private static final Variable<String> SELECTION_LIST =
            Variable.string(DaemonLauncher.FRAMEWORK.name(), "Declared by the selector");

    private SshFallback() {}

    /** Call it inside an allocation. It stays quiet if the user's selection list or priorities chose ssh. */
    public static void warnOf(Selection<DaemonLauncher> launchers, Selector selector, Settings settings) {
        String list = settings.get(SELECTION_LIST);
        boolean named = !list.isEmpty() && !list.startsWith("^");
        long accepting = launchers.answers().stream()
                .filter(answer -> answer.offer() instanceof Offer.Accept)
                .count();
        if (named || accepting > 1 || !launchers.winners().get(0).name().equals("rsh")) {
            return;
        }
        // A scheduler's ras and plm components have the same name.
        List<String> schedulers;
        try (Selection<AllocationSource> sources = selector.select(AllocationSource.FRAMEWORK, settings)) {
            schedulers = sources.winners().stream().map(Lease::name).toList();
        }
        List<String> excluded = List.of(list.split("[\\^,\\s]+"));
        for (Selection.Answer answer : launchers.answers()) {
            if (schedulers.contains(answer.component())
                    && !excluded.contains(answer.component())
                    && answer.offer() instanceof Offer.Decline decline) {
                settings.warn("daemons start through ssh, outside the batch job's limits and accounting, because plm "
                        + answer.component() + " declined: " + decline.reason()
                        + ". If the site allows ssh, choose it with --mca plm rsh");
            }
        }
    }
}
