package io.orrery.command;

import io.orrery.base.RawText;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A command line, and the process that it was typed in.
 *
 * @param err the same object as {@code out} if both lead to one place
 * @param terminal whether {@code out} is a terminal
 * @param onSignal the command sets it to get the signals sent to the process; without it they end the process
 */
public record Invocation(
        List<String> arguments,
        Map<String, String> environment,
        Path directory,
        InputStream in,
        OutputStream out,
        OutputStream err,
        boolean terminal,
        AtomicReference<@Nullable IntConsumer> onSignal) {
    public Invocation withArguments(List<String> others) {
        return new Invocation(others, environment, directory, in, out, err, terminal, onSignal);
    }

    /**
     * Writes to standard output.
     *
     * @throws UncheckedIOException if that is closed or full
     */
    public void print(String text) {
        try {
            out.write(RawText.encode(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void warn(String message) {
        printError("orrery: warning: " + message + "\n");
    }

    /** Writes to standard error, if it can: there is nowhere else to complain. */
    public void printError(String text) {
        try {
            err.write(RawText.encode(text));
        } catch (IOException e) {
            System.getLogger("io.orrery").log(System.Logger.Level.DEBUG, "cannot write to standard error", e);
        }
    }
}
