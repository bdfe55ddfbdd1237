package io.orrery.cli.output;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.cli.options.EarlyAnswer;
import io.orrery.command.Invocation;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.Reasons;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;

/** Turns the ways in which a command can end early into a message and an exit status. */
public final class Outcomes {
    private Outcomes() {}

    /** Rethrows what is a bug. */
    public static int report(RuntimeException ending, Invocation invocation) {
        if (ending instanceof EarlyAnswer answer) {
            try {
                invocation.print(String.valueOf(answer.getMessage()));
                return 0;
            } catch (UncheckedIOException e) {
                return report(e, invocation);
            }
        }
        if (ending instanceof ProblemException refusal) {
            invocation.printError(refusal.problem().render());
        } else if (!(ending instanceof UncheckedIOException)) {
            throw ending;
        } else if (ending.getCause() instanceof ClosedChannelException) {
            return ExitStatus.OUTPUT_CLOSED;
        } else {
            invocation.printError(
                    new Problem("cannot write the output", Reasons.of(requireNonNull(ending.getCause())), "").render());
        }
        return ExitStatus.FAILED;
    }
}
