package io.orrery.testkit;

import io.orrery.api.Dvm;
import io.orrery.api.Program;
import io.orrery.support.VariableNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What every wireup component must do in real jobs, whatever its protocol. {@code check-wireup} adds the ranks of a real MPI. */
final class WireupContract {
    private static final int ROUNDS = 20;

    private WireupContract() {}

    static void check(Subject subject, Verdicts verdicts) {
        try (Dvm dvm = subject.startDvm()) {
            verdicts.check(
                    "ranks that do not speak its protocol run",
                    () -> Subject.requireStatus(
                            0, dvm.submit(Subject.shell(4, "true").build())));
            verdicts.check(
                    "it serves a job of several programs",
                    () -> Subject.requireStatus(
                            0,
                            dvm.submit(Subject.shell(1, "true")
                                    .program(Program.of("true").withRanks(2))
                                    .build())));
            verdicts.check(
                    "a rank that dies ends the job with its own status",
                    () -> Subject.requireStatus(
                            137,
                            dvm.submit(Subject.shell(2, "[ $ORRERY_RANK = 1 ] && kill -9 $$; exec sleep 100")
                                    .build())));
            verdicts.check(
                    "it prepares a restarted rank again",
                    () -> Subject.requireStatus(
                            0,
                            dvm.submit(Subject.shell(1, "[ -n \"$ORRERY_RESTARTS\" ] || kill -9 $$")
                                    .parameter(VariableNames.ORTE_MAX_RESTARTS, "1")
                                    .parameter(VariableNames.ORTE_ENABLE_RECOVERY, "1")
                                    .build())));
            verdicts.check("jobs that are submitted together all run", () -> runSeveral(dvm));
            verdicts.check("it keeps no descriptor or thread for a job that has ended", () -> {
                long descriptors = count("fd");
                long threads = count("task");
                runSeveral(dvm);
                // Pools and lazy clean-up account for a few, but not for one with each job.
                requireFewer(count("fd") - descriptors, "descriptors");
                requireFewer(count("task") - threads, "threads");
            });
        }
    }

    private static void runSeveral(Dvm dvm) {
        Stream.generate(() -> dvm.submit(Subject.shell(1, "true").build()))
                .limit(ROUNDS)
                .toList()
                .forEach(job -> Subject.requireStatus(0, job));
    }

    private static long count(String folder) throws IOException {
        try (Stream<Path> entries = Files.list(Path.of("/proc/self", folder))) {
            return entries.count();
        }
    }

    private static void requireFewer(long gained, String what) {
        Verdicts.require(gained < ROUNDS * 3 / 4, ROUNDS + " jobs have left " + gained + " more " + what);
    }
}
