package io.orrery.head.events;

import io.orrery.support.Plural;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts the help texts that a job's ranks repeat. */
final class HelpTexts {
    /** A text on any further topic is always shown. */
    private static final int MAX_TOPICS = 256;

    private static final int MAX_QUOTED_CHARACTERS = 80;

    private final Map<String, String> firstLines = new HashMap<>();
    private final Map<String, Integer> uncounted = new LinkedHashMap<>();

    boolean isRepeat(String topic, String text) {
        if (firstLines.containsKey(topic)) {
            uncounted.merge(topic, 1, Integer::sum);
            return true;
        }
        if (firstLines.size() < MAX_TOPICS) {
            firstLines.put(topic, firstLine(text));
        }
        return false;
    }

    /** Returns a sentence for each text that has been repeated since the last call. */
    List<String> takeCounts() {
        var sentences = new ArrayList<String>();
        uncounted.forEach((topic, count) -> sentences.add(Plural.of(count, "more rank") + " gave the message \""
                + firstLines.get(topic) + "\"; orte_base_help_aggregate=0 shows all"));
        uncounted.clear();
        return sentences;
    }

    /** Passes over rules, and over a prefix that names the rank. */
    private static String firstLine(String text) {
        String line = text.lines()
                .map(each -> each.replaceFirst("^(\\[[^]]*])?[-*\\s]*", "").strip())
                .filter(each -> !each.isEmpty())
                .findFirst()
                .orElse("");
        return line.substring(0, Math.min(line.length(), MAX_QUOTED_CHARACTERS));
    }
}
