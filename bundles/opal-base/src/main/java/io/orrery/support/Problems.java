package io.orrery.support;

import io.orrery.base.Problem;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Problems that any part may have. */
public final class Problems {
    private Problems() {}

    /** Returns the problem that stands for a bug, with its stack trace. */
    public static Problem internal(Throwable bug) {
        var trace = new StringWriter();
        bug.printStackTrace(new PrintWriter(trace));
        return new Problem("internal error", trace.toString(), "report this as a bug");
    }
}
