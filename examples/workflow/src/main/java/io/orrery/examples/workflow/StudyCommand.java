package io.orrery.examples.workflow;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.Orrery;
import io.orrery.api.Program;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code study:run DIRECTORY} runs {@code ./prepare}, then the MPI program {@code ./app} at two sizes, then a summary. */
@Component(
        service = StudyCommand.class,
        property = {"osgi.command.scope=study", "osgi.command.function=run"})
public final class StudyCommand {
    private static final String MACHINE = "study";

    private final Orrery orrery;

    @Activate
    public StudyCommand(@Reference Orrery orrery) {
        this.orrery = orrery;
    }

    /** Returns what became of each step. */
    public String run(String directory) {
        // The machine outlives this bundle, so after a restart it is found again, with its jobs.
        Dvm dvm = orrery.find(MACHINE)
                .orElseGet(
                        () -> orrery.start(DvmSpec.on(Hosts.of("localhost:4")).withName(MACHINE)));
        var log = new ConcurrentLinkedQueue<String>();
        var workflow = new Workflow(dvm, Path.of(directory), log::add);

        CompletableFuture<Boolean> prepared =
                workflow.step("prepare", Program.of("./prepare").withRanks(1), 3, List.of());
        CompletableFuture<Boolean> small =
                workflow.step("small", Program.of("./app").withRanks(1), 2, List.of(prepared));
        CompletableFuture<Boolean> large =
                workflow.step("large", Program.of("./app").withRanks(2), 2, List.of(prepared));
        workflow.step("summary", Program.of("cat", "small.out", "large.out").withRanks(1), 1, List.of(small, large))
                .join();
        return String.join("\n", log);
    }
}
