package io.orrery.support;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.CompletionException;

/** Problems that any part may have. */
public final class Problems {
    private Problems() {}

    /** Returns the problem that stands for a bug, with its stack trace. */
    public static Problem internal(Throwable bug) {
        var trace = new StringWriter();
        bug.printStackTrace(new PrintWriter(trace));
        return new Problem("internal error", trace.toString(), "report this as a bug");
    }

    /** Returns the problem that an error carries, also from inside a future; or else that of a bug. */
    public static Problem of(Throwable error) {
        Throwable cause = error instanceof CompletionException && error.getCause() != null ? error.getCause() : error;
        return cause instanceof ProblemException known ? known.problem() : internal(cause);
    }
}
