package io.orrery.dvm;

import io.orrery.base.RawText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The script of the Slurm job in which a DVM was started. Without cgroups, Slurm loses track of a process in the background. That would outlive its allocation, keep
 * its journal locked, and record every job that is left as refused.
 */
final class BatchScript {
    /** Well within the time for which a journal holds back the end of a job that has lost its node. */
    private static final long POLL_MILLISECONDS = 250;

    private final ProcessHandle script;

    private BatchScript(ProcessHandle script) {
        this.script = script;
    }

    /** Call it while whoever has started this process still waits for it. */
    static Optional<BatchScript> find(Map<String, String> environment) {
        if (!environment.containsKey("SLURM_JOB_ID")) {
            return Optional.empty();
        }
        return Stream.iterate(
                        Optional.of(ProcessHandle.current()),
                        Optional::isPresent,
                        child -> child.flatMap(ProcessHandle::parent))
                .flatMap(Optional::stream)
                .filter(process ->
                        process.parent().filter(BatchScript::isBatchStep).isPresent())
                .findFirst()
                .map(BatchScript::new);
    }

    private static boolean isBatchStep(ProcessHandle process) {
        try {
            String title = RawText.decode(Files.readAllBytes(Path.of("/proc/" + process.pid() + "/cmdline")));
            return title.startsWith("slurmstepd: [") && title.contains(".batch");
        } catch (IOException hidden) {
            return false;
        }
    }

    /** {@link ProcessHandle#onExit} would take up to 5 s to notice. */
    void onExit(Runnable then) {
        if (script.isAlive()) {
            CompletableFuture.delayedExecutor(POLL_MILLISECONDS, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(() -> onExit(then));
        } else {
            then.run();
        }
    }
}
