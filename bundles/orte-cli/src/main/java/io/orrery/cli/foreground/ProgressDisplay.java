package io.orrery.cli.foreground;

import io.orrery.api.Output;
import io.orrery.command.Invocation;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Counts on standard error: a bar on a terminal, which makes way for other output, and plain lines elsewhere. */
public final class ProgressDisplay {
    private static final int BAR_CELLS = 30;
    private static final int COUNTS_PER_LINE = 100;
    private static final String ERASE_LINE = "\r\033[K";

    private final Invocation invocation;
    private final boolean terminal;
    private boolean drawn;
    /** A rank has written part of a line, such as a prompt, which a bar would overwrite. */
    private boolean midLine;

    public ProgressDisplay(Invocation invocation) {
        this.invocation = invocation;
        terminal = invocation.invoker().errorIsTerminal();
    }

    public synchronized void show(String what, long count, long total) {
        if (!terminal) {
            if (count % COUNTS_PER_LINE == 0 || count == total) {
                invocation.printError("orrery: " + what + ": " + count + "/" + total + "\n");
            }
        } else if (!midLine) {
            int filled = (int) (BAR_CELLS * count / total);
            drawn = count < total;
            invocation.printError(ERASE_LINE + "[" + "#".repeat(filled) + ".".repeat(BAR_CELLS - filled) + "] " + count
                    + "/" + total + " " + what + (drawn ? "" : "\n"));
        }
    }

    public synchronized void clear() {
        if (drawn) {
            drawn = false;
            invocation.printError(ERASE_LINE);
        }
    }

    /** Returns the ranks' output, with the bar kept out of its way. */
    Output output(boolean ranksGetTerminal) {
        if (!terminal) {
            return new Output.Merged(invocation.out(), invocation.err(), ranksGetTerminal);
        }
        OutputStream err = new FilterOutputStream(invocation.err()) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                synchronized (ProgressDisplay.this) {
                    clear();
                    out.write(bytes, offset, length);
                    midLine = length == 0 ? midLine : bytes[offset + length - 1] != '\n';
                }
            }
        };
        return new Output.Merged(
                invocation.out().equals(invocation.err()) ? err : invocation.out(), err, ranksGetTerminal);
    }
}
