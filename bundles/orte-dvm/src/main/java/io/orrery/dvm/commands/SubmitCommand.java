package io.orrery.dvm.commands;

import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.base.ProblemException;
import io.orrery.cli.foreground.Foreground;
import io.orrery.cli.jobline.CampaignOptions;
import io.orrery.cli.jobline.DvmOptions;
import io.orrery.cli.jobline.JobLine;
import io.orrery.cli.jobline.JobOptions;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.command.Invocation;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code orrery submit}, in the DVM. */
final class SubmitCommand {
    static final OptionTable<JobLine> OPTIONS = options();

    private SubmitCommand() {}

    private static OptionTable<JobLine> options() {

        return new OptionTable<>(
                Usage.of(
                        "orrery submit",
                        JobOptions.OPERANDS,
                        "As run, on the DVM",
                        "The job waits its turn for free slots.",
                        "orrery submit -n 2 ./app input.dat",
                        "job=$(orrery submit --detach -n 2 ./app); orrery wait $job",
                        "orrery submit --detach --array 1-1000 --retries 2 -n 1 ./task"),
                CampaignOptions.withJobOptions());
    }

    static CompletableFuture<Integer> execute(Request request) {
        JobLine line = DvmOptions.parseSubmit(request.invocation(), request.defaults(), OPTIONS);
        if (line.debug) {
            throw new ProblemException(
                    "--debug is not supported on a DVM",
                    "the debugger must start the job itself",
                    "give it to orrery run");
        }
        line.campaign.finish(line, request.dvm().name());
        return request.awaitRoomFor(line).thenCompose(launcher -> start(line, launcher, request));
    }

    private static CompletableFuture<Integer> start(JobLine line, Function<JobSpec, Job> launcher, Request request) {
        if (line.detach) {
            if (!line.pidReport.isEmpty()) {
                request.invocation().warn("ignored --report-pid: a detached job has no launcher");
            }
            return detach(line, launcher);
        }
        CompletableFuture<Integer> status = new Foreground(line).run(launcher);
        if (line.inputRank.isPresent()) {
            request.relayInput();
        }
        return status;
    }

    /** The id is printed after the warnings that came with the job. Later ones go to its file. */
    private static CompletableFuture<Integer> detach(JobLine line, Function<JobSpec, Job> launcher) {
        var accepted = new CompletableFuture<Integer>();
        // The job must not keep its client's environment and streams for as long as it waits.
        var client = new AtomicReference<@Nullable Invocation>(line.invocation);
        var unused = launcher.apply(line.toJob()
                .listener(event -> {
                    Invocation invocation = client.get();
                    if (invocation != null && event instanceof JobEvent.Warning warning) {
                        invocation.warn(warning.message());
                    } else if (event instanceof JobEvent.Accepted first) {
                        client.set(null);
                        accepted.complete(first.job());
                    }
                })
                .build());
        return accepted.thenApply(id -> {
            line.invocation.print(id + "\n");
            return 0;
        });
    }
}
