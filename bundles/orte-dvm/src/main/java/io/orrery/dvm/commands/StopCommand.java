package io.orrery.dvm.commands;

import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.support.Plural;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** {@code orrery dvm stop}, in the DVM. */
final class StopCommand {
    static final OptionTable<Flags> OPTIONS = new OptionTable<>(
            Usage.of(
                    "orrery dvm stop",
                    "",
                    "End the DVM and its jobs",
                    "It returns when they are gone. With a journal, the detached ones run when that is resumed.",
                    "orrery dvm stop"),
            List.of());

    private StopCommand() {}

    static CompletableFuture<Integer> execute(Request request) {
        OPTIONS.parseAll(request.invocation(), new Flags(), 0, 0);
        long left = request.dvm().jobs().stream()
                .filter(job -> job.result().isEmpty())
                .count();
        if (left > 0) {
            request.invocation().printError("orrery: ended " + Plural.of(left, "job") + "\n");
        }
        request.stopDvm();
        // It never completes: the server sends the status itself, once the jobs are gone.
        return new CompletableFuture<>();
    }
}
