package io.orrery.dvm.server;

import io.orrery.base.RawText;
import io.orrery.support.BatchJobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The script of the batch job in which a DVM or a warm run-time was started. Without cgroups, a scheduler loses track of a process in the
 * background. That would outlive its allocation, and a DVM would keep its journal locked, and record every job that is left as refused.
 */
public final class BatchScript {
    /** Well within the time for which a journal holds back the end of a job that has lost its node. */
    private static final long POLL_MILLISECONDS = 250;

    /** The titles of the processes that start a job's script, or the shell of an interactive one. */
    private static final String STARTERS = "(\\S*/)?(slurmstepd|salloc|pbs_mom|sge_shepherd|sbatchd|res)\\b.*";

    private final ProcessHandle script;

    private BatchScript(ProcessHandle script) {
        this.script = script;
    }

    /** Call it while whoever has started this process still waits for it. */
    public static Optional<BatchScript> ofSlurm(Map<String, String> environment) {
        return environment.containsKey("SLURM_JOB_ID")
                ? above(
                        Optional.of(ProcessHandle.current()),
                        title -> title.startsWith("slurmstepd: [") && title.contains(".batch"))
                : Optional.empty();
    }

    /** Finds the script, shell or task from which a process descends. */
    static Optional<BatchScript> ofAnyScheduler(int pid, Map<String, String> environment) {
        return BatchJobs.allocationOf(environment).isEmpty()
                ? Optional.empty()
                : above(
                        ProcessHandle.of(pid),
                        Pattern.compile(STARTERS, Pattern.DOTALL).asMatchPredicate());
    }

    private static Optional<BatchScript> above(Optional<ProcessHandle> descendant, Predicate<String> isStarter) {
        return Stream.iterate(descendant, Optional::isPresent, child -> child.flatMap(ProcessHandle::parent))
                .flatMap(Optional::stream)
                .filter(process -> process.parent()
                        .map(BatchScript::titleOf)
                        .filter(isStarter)
                        .isPresent())
                .findFirst()
                .map(BatchScript::new);
    }

    private static String titleOf(ProcessHandle process) {
        try {
            return RawText.decode(Files.readAllBytes(Path.of("/proc/" + process.pid() + "/cmdline")))
                    .replace('\0', ' ');
        } catch (IOException hidden) {
            return "";
        }
    }

    /** {@link ProcessHandle#onExit} would take up to 5 s to notice. */
    public void onExit(Runnable then) {
        if (script.isAlive()) {
            CompletableFuture.delayedExecutor(POLL_MILLISECONDS, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(() -> onExit(then));
        } else {
            then.run();
        }
    }
}
