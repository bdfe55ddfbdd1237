package io.orrery.placement.policy;

import io.orrery.topo.Level;
import java.util.List;

/**
 * The value of {@code --rank-by}.
 *
 * @param level the object that ranks cycle over, if they do
 */
public record Ranking(Kind kind, Level level, String text) {
    static final Ranking DEFAULT = new Ranking(Kind.DEFAULT, Level.BOARD, "");
    static final String SYNTAX = "slot, node or an OBJECT (" + Keywords.OBJECTS + "); then :span or :fill";

    public enum Kind {
        DEFAULT,
        SLOT,
        NODE,
        /** The objects of a node, then the next node. */
        CYCLE,
        /** The objects of all nodes. */
        SPAN,
        /** Each object to its end. */
        FILL
    }

    /** @throws IllegalArgumentException if it is malformed */
    public static Ranking parse(String text) {
        if (text.isBlank()) {
            return DEFAULT;
        }
        List<String> words = Keywords.words(text);
        if (words.size() > 2) {
            throw new IllegalArgumentException("it takes only one of span and fill");
        }
        String keyword = Keywords.keywordOrObject(words.get(0), "slot", "node");
        Kind order = words.size() == 1
                ? Kind.CYCLE
                : Keywords.keyword(words.get(1), List.of("span", "fill")).equals("span") ? Kind.SPAN : Kind.FILL;
        return switch (keyword) {
            case "slot" -> new Ranking(Kind.SLOT, Level.BOARD, text);
            case "node" -> new Ranking(Kind.NODE, Level.BOARD, text);
            default -> new Ranking(order, Keywords.level(keyword), text);
        };
    }

    /** Returns the ranking that follows a mapping that the user gave. */
    public static Ranking following(Mapping mapping) {
        return switch (mapping.kind()) {
            case NODE -> parse("node");
            case OBJECT -> parse(mapping.level().keyword() + (mapping.span() ? ":span" : ""));
            case SEQ, ROUND -> new Ranking(Kind.DEFAULT, Level.BOARD, "line");
            case DEFAULT, SLOT, PPR, GPU, AUTO -> new Ranking(Kind.SLOT, Level.BOARD, "slot");
        };
    }

    @Override
    public String toString() {
        return text;
    }
}
