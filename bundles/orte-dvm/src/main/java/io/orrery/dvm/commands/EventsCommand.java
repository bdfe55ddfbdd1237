package io.orrery.dvm.commands;

import io.orrery.api.DvmEvent;
import io.orrery.api.Subscription;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.command.Invocation;
import io.orrery.support.Ranges;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** {@code orrery events}, in the DVM. */
final class EventsCommand {
    static final OptionTable<Flags> OPTIONS = new OptionTable<>(
            Usage.of(
                    "orrery events",
                    "",
                    "Print the DVM's events as JSON Lines",
                    "",
                    "orrery events",
                    "orrery events --follow --since 120"),
            List.of(
                    Option.of("--follow -f", "Go on until the DVM ends", (flags, words) -> flags.follow = true),
                    Option.of("--since N", "Only those whose sequence is above N", (flags, words) -> {
                        if (!Ranges.isNumber(words.get(0), 18)) {
                            throw new IllegalArgumentException("'" + words.get(0) + "' is not an event's sequence");
                        }
                        flags.since = Long.parseLong(words.get(0));
                    })));

    private static final int BUFFER_CHARACTERS = 1 << 16;

    private EventsCommand() {}

    static CompletableFuture<Integer> execute(Request request) {
        Invocation invocation = request.invocation();
        var flags = new Flags();
        OPTIONS.parseAll(invocation, flags, 0, 0);
        if (flags.follow) {
            return follow(request, flags.since, (event, status) -> invocation.print(event.toJson() + "\n"));
        }
        var lines = new StringBuilder();
        request.dvm().events(flags.since, event -> {
            if (lines.append(event.toJson()).append('\n').length() >= BUFFER_CHARACTERS) {
                invocation.print(lines.toString());
                lines.setLength(0);
            }
        });
        invocation.print(lines.toString());
        return CompletableFuture.completedFuture(0);
    }

    /** Passes on the events until the receiver throws or completes the command's status, the client leaves, or the DVM ends. */
    static CompletableFuture<Integer> follow(
            Request request, long since, BiConsumer<DvmEvent, CompletableFuture<Integer>> receiver) {
        var status = new CompletableFuture<Integer>();
        Subscription subscription = request.dvm().subscribe(since, event -> {
            try {
                receiver.accept(event, status);
            } catch (RuntimeException e) {
                status.completeExceptionally(e);
            }
        });
        var unused = request.over().thenRun(() -> status.complete(0));
        return status.whenComplete((code, error) -> subscription.close());
    }
}
