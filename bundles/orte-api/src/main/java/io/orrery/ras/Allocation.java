package io.orrery.ras;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.mca.Settings;
import io.orrery.support.NodeList;
import io.orrery.support.Ranges;
import io.orrery.support.TextFile;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/**
 * Nodes that a scheduler has granted.
 *
 * @param slots by host name, in the scheduler's order
 * @param cpusPerSlot how many CPUs a slot stands for, where slots are tasks of several
 */
public record Allocation(Map<String, Integer> slots, int cpusPerSlot) {
    /** The most slots that a node, or CPUs that a slot, may have. */
    public static final int MAX_SLOTS = 1_000_000;

    /** @throws IllegalArgumentException with a reason that a user can read */
    public Allocation {
        if (slots.isEmpty() || slots.size() > NodeList.MAX_NODES) {
            throw new IllegalArgumentException(
                    "it has " + slots.size() + " nodes, and needs from 1 to " + NodeList.MAX_NODES);
        }
        for (Map.Entry<String, Integer> node : slots.entrySet()) {
            NodeList.requireHostName(node.getKey());
            parseCount(node.getValue().toString());
        }
        parseCount(Integer.toString(cpusPerSlot));
        slots = Collections.unmodifiableMap(new LinkedHashMap<>(slots));
    }

    /**
     * Reads a number of slots or CPUs.
     *
     * @throws IllegalArgumentException if it is not from 1 to {@link #MAX_SLOTS}
     */
    public static int parseCount(String word) {
        int count = Ranges.isNumber(word, 9) ? Integer.parseInt(word) : 0;
        if (count < 1 || count > MAX_SLOTS) {
            throw new IllegalArgumentException("'" + word + "' is not a count from 1 to " + MAX_SLOTS);
        }
        return count;
    }

    /**
     * Reads a scheduler's file that has a host at the start of each line. A host that comes again gets more slots.
     *
     * @param variable the environment variable that names the file
     * @param slotsOfLine gets the words of a line, and may throw IllegalArgumentException
     * @throws ProblemException naming the file and the line
     */
    public static Allocation read(Settings settings, String variable, ToIntFunction<List<String>> slotsOfLine) {
        String file = settings.environment().getOrDefault(variable, "");
        List<String> lines = TextFile.lines(RawText.resolve(settings.directory(), file), variable);
        var slots = new LinkedHashMap<String, Integer>();
        String where = file;
        try {
            for (int i = 0; i < lines.size(); i++) {
                where = file + ":" + (i + 1);
                List<String> words = TextFile.words(lines.get(i));
                if (!words.isEmpty() && !words.get(0).startsWith("#")) {
                    NodeList.requireHostName(words.get(0));
                    slots.merge(words.get(0), slotsOfLine.applyAsInt(words), Integer::sum);
                }
            }
            where = file;
            return new Allocation(slots, 1);
        } catch (IllegalArgumentException e) {
            throw malformed(variable + " " + where, e);
        }
    }

    /** Returns the error for an allocation that cannot be read. */
    public static ProblemException malformed(String where, IllegalArgumentException reason) {
        return new ProblemException(
                Headline.BAD_ALLOCATION.with(where),
                String.valueOf(reason.getMessage()),
                "undo any change to the scheduler's variables, or unset them all to run without its allocation");
    }
}
