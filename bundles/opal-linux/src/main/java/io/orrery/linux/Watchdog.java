package io.orrery.linux;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.orrery.base.RawText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A shell in a session of its own that cleans up if this process is killed: it ends the groups that it was told of,
 * and removes some directories. It learns of our death when its input closes. Safe from any thread.
 */
public final class Watchdog implements AutoCloseable {
    /**
     * A process that is being started has no known pid yet. If we die just then, it is found by a mark in its
     * environment, once it has had time to load its program.
     */
    private static final String SCRIPT = """
            trap '' HUP INT TERM
            while read -r what value; do
                case $what in
                +) eval "group_$value=" ;;
                -) unset "group_$value" ;;
                starting) mark=$value ;;
                esac
            done
            set | while IFS== read -r name _; do
                case $name in group_*) kill -s KILL -- "-${name#group_}" ;; esac
            done
            if [ -n "$mark" ]; then
                sleep 0.1
                for file in $(grep -lzxF -e "$mark" /proc/[0-9]*/environ); do
                    pid=${file#/proc/}
                    kill -s KILL -- "-${pid%/environ}"
                done
            fi
            rm -rf -- "$@" || { sleep 0.5; rm -rf -- "$@"; }
            """;

    private final Child shell;
    private final int pipe;
    private final Scratch scratch = Scratch.borrow();
    private boolean closed;

    /** Start it before the directories are made, so that there is no moment at which they could be left behind. */
    public Watchdog(List<Path> directories) throws SystemError {
        var arguments = new ArrayList<>(List.of("sh", "-c", SCRIPT, "orrery-watchdog"));
        for (Path directory : directories) {
            arguments.add(RawText.of(directory));
        }
        int[] fds = Descriptors.pipe();
        try {
            shell = new Spawn(
                            "/bin/sh",
                            arguments,
                            Map.of("PATH", "/usr/bin:/bin"),
                            "/",
                            List.of(fds[0], Descriptors.NONE, Descriptors.NONE))
                    .startInOwnSession();
        } catch (SystemError e) {
            Descriptors.close(fds[1]);
            throw e;
        } finally {
            Descriptors.close(fds[0]);
        }
        pipe = fds[1];
    }

    /** Says that processes with this {@code NAME=VALUE} in their environment are being started; empty when done. */
    public void starting(String mark) {
        tell("starting " + mark);
    }

    public void guard(int group) {
        tell("+ " + group);
    }

    public void release(int group) {
        tell("- " + group);
    }

    private synchronized void tell(String line) {
        byte[] bytes = (line + "\n").getBytes(US_ASCII);
        int outcome = -SystemError.EINTR;
        while (!closed && outcome == -SystemError.EINTR) {
            outcome = scratch.write(pipe, bytes, 0, bytes.length);
        }
    }

    /** Dismisses the watchdog without its cleaning up: the caller has done that. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            shell.killAndReap();
            Descriptors.close(pipe);
            scratch.close();
        }
    }
}
