package io.orrery.cli.dvm;

import io.orrery.api.Dvm;
import io.orrery.base.ProblemException;
import io.orrery.cli.Option;
import io.orrery.cli.OptionTable;
import io.orrery.cli.Usage;
import io.orrery.cli.job.Foreground;
import io.orrery.cli.job.JobLine;
import io.orrery.cli.job.JobLineParser;
import io.orrery.cli.job.JobOptions;
import io.orrery.command.Invocation;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;

/** {@code orrery submit}, in the DVM. */
final class SubmitRequest {
    static final OptionTable<JobLine> OPTIONS = options();

    private final Dvm dvm;
    private final JobLine defaults;

    SubmitRequest(Dvm dvm, JobLine defaults) {
        this.dvm = dvm;
        this.defaults = defaults;
    }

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

    CompletableFuture<Integer> execute(Invocation invocation, Client client) {
        JobLine line = new JobLineParser(OPTIONS).parse(defaults.asDefaultsFor(invocation));
        if (line.debug) {
            throw new ProblemException(
                    "--debug is not supported on a DVM",
                    "the debugger must start the job itself",
                    "give it to orrery run");
        }
        if (line.detach) {
            return new DetachedJob(invocation, dvm).submit(line.toJob());
        }
        CompletableFuture<Integer> status = new Foreground(line).run(dvm::submit);
        if (line.inputRank.isPresent()) {
            client.relayInput();
        }
        return status;
    }
}
