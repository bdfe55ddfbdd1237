package io.orrery.support;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.CompletionException;

/** Problems that any part may have. */
public final class Problems {
    private Problems() {}

    /** Returns the problem that stands for a bug, with its stack trace. */
    public static Problem internal(Throwable bug) {
        return new Problem(Headline.INTERNAL.text(), traceOf(bug), "report this as a bug");
    }

    public static String traceOf(Throwable error) {
        var trace = new StringWriter();
        error.printStackTrace(new PrintWriter(trace));
        return trace.toString();
    }

    /** Writes to this process's log, which may block. */
    public static void log(String text) {
        System.getLogger("io.orrery").log(System.Logger.Level.ERROR, text);
    }

    /** Returns the problem that an error carries, also from inside a future; or else that of a bug. */
    public static Problem of(Throwable error) {
        Throwable cause = unwrap(error);
        return cause instanceof ProblemException known ? known.problem() : internal(cause);
    }

    /** Returns what a future has failed with. */
    public static Throwable unwrap(Throwable error) {
        return error instanceof CompletionException && error.getCause() != null ? error.getCause() : error;
    }
}
