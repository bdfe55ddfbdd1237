package io.orrery.command;

import io.orrery.base.RawText;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A command line, and the process that it was typed in.
 *
 * @param command the name of the command; empty until that has been split from the arguments
 * @param err the same object as {@code out} if both lead to one place
 * @param terminal whether {@code out} is a terminal
 */
public record Invocation(
        String command,
        List<String> arguments,
        Map<String, String> environment,
        Path directory,
        InputStream in,
        OutputStream out,
        OutputStream err,
        boolean terminal,
        Invoker invoker) {
    public Invocation as(String name, List<String> others) {
        return new Invocation(name, others, environment, directory, in, out, err, terminal, invoker);
    }

    /** Returns the invocation of the command that the first argument names. */
    public Invocation shifted() {
        return as(arguments.get(0), arguments.subList(1, arguments.size()));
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
        printError("orrery: warning: " + RawText.visible(message) + "\n");
    }

    /** Writes to standard error, if it can: there is nowhere else to complain. */
    public void printError(String text) {
        try {
            err.write(RawText.encode(text));
        } catch (IOException e) {
            System.getLogger("io.orrery").log(System.Logger.Level.DEBUG, "cannot write to standard error", e);
        }
    }

    /** Returns this with its standard error discarded. */
    public Invocation silenced() {
        return new Invocation(
                command,
                arguments,
                environment,
                directory,
                in,
                out,
                OutputStream.nullOutputStream(),
                terminal,
                invoker);
    }
}
