package io.orrery.dvm.commands;

import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.base.ProblemException;
import io.orrery.cli.foreground.Foreground;
import io.orrery.cli.jobline.JobLine;
import io.orrery.cli.jobline.JobLineParser;
import io.orrery.cli.jobline.JobOptions;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** {@code orrery submit}, in the DVM. */
final class SubmitCommand {
    static final OptionTable<JobLine> OPTIONS = options();

    private SubmitCommand() {}

    private static OptionTable<JobLine> options() {
        var options = new ArrayList<Option<JobLine>>();
        options.add(Option.of(
                "--detach",
                "Print the job's id and return. Its output goes to orrery-DVM-ID.out",
                (line, words) -> line.detach = true));
        options.addAll(JobOptions.all());
        return new OptionTable<>(
                Usage.of(
                        "orrery submit",
                        JobOptions.OPERANDS,
                        "As run, on the DVM",
                        "The job waits its turn for free slots.",
                        "orrery submit -n 2 ./app input.dat",
                        "job=$(orrery submit --detach -n 2 ./app); orrery wait $job"),
                options);
    }

    static CompletableFuture<Integer> execute(Request request) {
        JobLine line = new JobLineParser(OPTIONS).parse(request.defaults().asDefaultsFor(request.invocation()));
        if (line.debug) {
            throw new ProblemException(
                    "--debug is not supported on a DVM",
                    "the debugger must start the job itself",
                    "give it to orrery run");
        }
        return request.awaitRoomFor(line).thenCompose(launcher -> start(line, launcher, request));
    }

    private static CompletableFuture<Integer> start(JobLine line, Function<JobSpec, Job> launcher, Request request) {
        if (line.detach) {
            if (!line.pidReport.isEmpty()) {
                request.invocation().warn("ignored --report-pid: a detached job has no launcher");
            }
            return new DetachedJob(request.invocation(), request.dvm().name()).submit(line.toJob(), launcher);
        }
        CompletableFuture<Integer> status = new Foreground(line).run(launcher);
        if (line.inputRank.isPresent()) {
            request.relayInput();
        }
        return status;
    }
}
