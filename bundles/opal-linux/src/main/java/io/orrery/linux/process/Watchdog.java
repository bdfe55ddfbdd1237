package io.orrery.linux.process;

import static io.orrery.linux.libc.Libc.GLIBC;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.orrery.base.RawText;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.libc.Libc;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A shell in a session of its own that cleans up if this process is killed: it ends some process groups, and removes
 * some directories. It learns of our death when its input closes. Only then does it read the list of groups, which is a
 * file in memory, so a rank costs it nothing. Safe from any thread.
 */
public final class Watchdog implements AutoCloseable {
    /**
     * A process that is being started has no known pid yet. If we die just then, it is found by a mark in its
     * environment, once it has had time to load its program.
     */
    private static final String SCRIPT = "trap '' " + Signals.OF_SCHEDULERS + "\n" + """
            read -r _
            while read -r entry; do
                case $entry in
                    *=*) marks="$marks -e $entry" ;;
                    ?*) kill -s KILL -- "-$entry" ;;
                esac
            done <&3
            if [ -n "$marks" ]; then
                sleep 0.1
                for file in $(grep -lzxF $marks /proc/[0-9]*/environ); do
                    pid=${file#/proc/}
                    kill -s KILL -- "-${pid%/environ}"
                done
            fi
            rm -rf -- "$@" || { sleep 0.5; rm -rf -- "$@"; }
            """;

    // The list has a line for each process that is being started, and one for each group, padded to these lengths.
    private static final int MARK_BYTES = 64;
    private static final int GROUP_BYTES = 8;
    private static final int MFD_CLOEXEC = 1;

    private final Child shell;
    private final int pipe;
    private final int list;
    private final Map<Integer, Integer> offsetOfGroup = new HashMap<>();
    private final Deque<Integer> blankGroupLines = new ArrayDeque<>();
    private final Deque<Integer> blankMarkLines = new ArrayDeque<>();
    private int listBytes;
    private boolean closed;

    /** Start it before the directories are made, so that there is no moment at which they could be left behind. */
    public Watchdog(List<Path> directories) throws SystemError {
        var arguments = new ArrayList<>(List.of("sh", "-c", SCRIPT, "orrery-watchdog"));
        for (Path directory : directories) {
            arguments.add(RawText.of(directory));
        }
        list = Libc.check("memfd_create", GLIBC.memfd_create(Libc.cString("orrery-groups"), MFD_CLOEXEC));
        int[] fds = {Descriptors.NONE, Descriptors.NONE};
        try {
            fds = Descriptors.pipe();
            shell = new Spawn(
                            "/bin/sh",
                            arguments,
                            Map.of("PATH", "/usr/bin:/bin"),
                            "/",
                            List.of(fds[0], Descriptors.NONE, Descriptors.NONE, list))
                    .startInOwnSession();
        } catch (SystemError e) {
            Descriptors.close(fds[1]);
            Descriptors.close(list);
            throw e;
        } finally {
            Descriptors.close(fds[0]);
        }
        pipe = fds[1];
    }

    /**
     * Says that a process is being started with this {@code NAME=VALUE} in its environment.
     *
     * @return what {@link #doneStarting} takes
     */
    public synchronized int starting(String mark) throws SystemError {
        return addLine(blankMarkLines, MARK_BYTES, mark);
    }

    public synchronized void doneStarting(int line) {
        write(line, MARK_BYTES, "");
        blankMarkLines.push(line);
    }

    /** If this fails, the child has been ended. */
    public void guard(Child child) throws SystemError {
        try {
            synchronized (this) {
                offsetOfGroup.put(child.pid(), addLine(blankGroupLines, GROUP_BYTES, Integer.toString(child.pid())));
            }
        } catch (SystemError e) {
            child.killAndReap();
            throw e;
        }
    }

    public synchronized boolean isGuarding(int group) {
        return offsetOfGroup.containsKey(group);
    }

    public synchronized void release(int group) {
        Integer line = offsetOfGroup.remove(group);
        if (line != null) {
            write(line, GROUP_BYTES, "");
            blankGroupLines.push(line);
        }
    }

    /** Returns the line's offset. */
    private int addLine(Deque<Integer> blankLines, int length, String text) throws SystemError {
        int offset = blankLines.isEmpty() ? listBytes : blankLines.pop();
        Libc.check("list a process for the watchdog", write(offset, length, text));
        listBytes = Math.max(listBytes, offset + length);
        return offset;
    }

    private synchronized int write(int offset, int length, String text) {
        byte[] line = Arrays.copyOf(text.getBytes(US_ASCII), length);
        Arrays.fill(line, text.length(), length, (byte) ' ');
        line[length - 1] = '\n';
        return closed ? 0 : (int) GLIBC.pwrite(list, line, length, offset);
    }

    /** Dismisses the watchdog without its cleaning up: the caller has done that. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            shell.killAndReap();
            Descriptors.close(pipe);
            Descriptors.close(list);
        }
    }
}
