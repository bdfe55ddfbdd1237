package io.orrery.node.stacks;

import java.util.ArrayDeque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns what a tool prints into names of functions, outermost first, that are equal for ranks in the same place. */
final class FrameNames {
    /** gdb is told to print this before the stack, since it has already printed the innermost frame when it attached. */
    static final String GDB_START = "--stack--";

    private static final int MAX_NAME_LENGTH = 100;

    private static final Pattern EU_STACK =
            Pattern.compile("#\\d+ +0x\\p{XDigit}+ (?<name>.*?) ?(?:- (?<file>[/\\[].*))?");
    private static final Pattern GDB =
            Pattern.compile("#\\d+ +(?:0x\\p{XDigit}+ in )?(?<name>.*?)(?: \\(.*?(?: from (?<file>/.*))?)?");
    private static final Pattern MPI_CALL = Pattern.compile("P?MPIX?_[A-Z][a-z_0-9]+");
    private static final Pattern C_START = Pattern.compile("_start|__libc_start.*");

    private FrameNames() {}

    static List<String> ofTool(String output) {
        int start = output.indexOf(GDB_START);
        Pattern format = start < 0 ? EU_STACK : GDB;
        var frames = new ArrayDeque<String>();
        for (String line : output.substring(Math.max(0, start)).lines().toList()) {
            Matcher frame = format.matcher(line);
            if (!frame.matches()) {
                continue;
            }
            String name = nameOf(frame.group("name"), frame.group("file"));
            if (C_START.matcher(name).matches() && !frames.isEmpty()) {
                break;
            }
            if (MPI_CALL.matcher(name).matches()) {
                // A rank that waits there spins through the library, and is in another place each time.
                frames.clear();
                name = name.substring(name.indexOf('M'));
            }
            // So a recursion is one frame, whatever its depth.
            if (!name.equals(frames.peekFirst())) {
                frames.addFirst(name);
            }
        }
        return List.copyOf(frames);
    }

    private static String nameOf(String symbol, @Nullable String file) {
        if (symbol.isEmpty() || symbol.equals("??")) {
            return file == null ? "??" : "[" + printable(file.substring(file.lastIndexOf('/') + 1)) + "]";
        }
        // Without glibc's prefix, a version, and a C++ function's parameters.
        return printable(
                symbol.replace("(anonymous namespace)::", "").replaceAll("^__GI_+|(@|(?<!operator)\\().*", ""));
    }

    /** Takes the main thread from a JVM's dump of all. */
    static List<String> ofJava(String dump) {
        var frames = new ArrayDeque<String>();
        dump.lines()
                .dropWhile(line -> !line.startsWith("\"main\" "))
                .takeWhile(line -> !line.isEmpty())
                .filter(line -> line.startsWith("\tat "))
                .map(line -> printable(line.replaceAll("^\tat |\\$\\$Lambda[^.]*|\\(.*", "")))
                .forEachOrdered(name -> {
                    // As with MPI, the inside of the rank library is of no interest.
                    if (name.startsWith("io.orrery.rank.")) {
                        frames.clear();
                    }
                    if (!name.equals(frames.peekFirst())) {
                        frames.addFirst(name);
                    }
                });
        return List.copyOf(frames);
    }

    static String printable(String text) {
        String plain = text.replaceAll("\\p{Cc}", " ");
        return plain.length() > MAX_NAME_LENGTH ? plain.substring(0, MAX_NAME_LENGTH) + "..." : plain;
    }
}
