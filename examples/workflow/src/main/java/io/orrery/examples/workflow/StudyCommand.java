package io.orrery.examples.workflow;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.api.Orrery;
import io.orrery.api.Program;
import io.orrery.api.TaskArray;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** {@code study:run DIRECTORY} runs {@code ./prepare} for each case, then the MPI program {@code ./app} at two sizes, then a summary. */
@Component(
        service = StudyCommand.class,
        property = {"osgi.command.scope=study", "osgi.command.function=run"})
public final class StudyCommand {
    private final Orrery orrery;
    private final Set<Dvm> connections = ConcurrentHashMap.newKeySet();

    @Activate
    public StudyCommand(@Reference Orrery orrery) {
        this.orrery = orrery;
    }

    /** Prints each step's end. Run again, as after a crash, it repeats no step and waits for those that are left. */
    public String run(String path) {
        Path directory = Path.of(path).toAbsolutePath().normalize();
        Dvm dvm = connect(directory);
        connections.add(dvm);
        try (dvm) {
            Job prepare = dvm.submit(step(directory, "prepare", 1, "./prepare")
                    .array(TaskArray.range(1, 3))
                    .retries(2)
                    .listener(StudyCommand::printWarning)
                    .build());
            Job small = dvm.submit(
                    step(directory, "small", 1, "./app").after(prepare.id()).build());
            Job large = dvm.submit(
                    step(directory, "large", 2, "./app").after(prepare.id()).build());
            Job summary = dvm.submit(step(directory, "summary", 1, "cat", "small.out", "large.out")
                    .after(small.id())
                    .after(large.id())
                    .build());
            return Stream.of(prepare, small, large, summary)
                    .map(StudyCommand::outcomeOf)
                    .collect(Collectors.joining("\n"));
        } finally {
            connections.remove(dvm);
        }
    }

    /** Uses the DVM that {@code ORRERY_DVM} names. If none runs, it starts one, which outlives this bundle and shows in {@code orrery ps}. */
    private Dvm connect(Path directory) {
        try {
            return orrery.connect("");
        } catch (ProblemException e) {
            if (e.problem().code() != Problem.Code.NO_SUCH_DVM) {
                throw e;
            }
            orrery.start(DvmSpec.on(Hosts.of("localhost:4"))
                    .withJournal(directory.resolve("study.journal"))
                    .withCommands(true));
            return orrery.connect("");
        }
    }

    private static JobSpec.Builder step(Path directory, String name, int ranks, String... command) {
        return JobSpec.builder()
                .program(Program.of(command).withRanks(ranks))
                .directory(directory)
                .name(name)
                .key(directory + " " + name)
                .outputFile("%x.out")
                .timeout(Duration.ofMinutes(10));
    }

    /** A spec's listener hears of all retries. One that subscribes after the submit could miss the first. */
    private static void printWarning(JobEvent event) {
        if (event instanceof JobEvent.Warning warning) {
            System.out.println(warning.message());
        }
    }

    private static String outcomeOf(Job job) {
        return job.spec().map(JobSpec::name).orElse("job " + job.id()) + ": "
                + job.result().join().failure().map(Problem::what).orElse("done");
    }

    /** Disconnecting removes the listeners, and ends the waits. The jobs go on. */
    @Deactivate
    void deactivate() {
        connections.forEach(Dvm::close);
    }
}
