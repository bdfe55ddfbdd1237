package io.orrery.placement.policy;

import io.orrery.ras.Allocation;
import io.orrery.topo.Level;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The value of {@code --map-by}.
 *
 * @param level the object that is mapped to; the board stands for a whole node
 * @param perObject the n of {@code ppr} or {@code round}
 * @param cpusPerRank the n of {@code PE}; 0 if it is not given
 * @param oversubscribe empty if no modifier says
 */
public record Mapping(
        Kind kind,
        Level level,
        int perObject,
        boolean span,
        int cpusPerRank,
        Optional<Boolean> oversubscribe,
        String text) {
    static final Mapping DEFAULT = new Mapping(Kind.DEFAULT, Level.BOARD, 0, false, 0, Optional.empty(), "");
    static final String SYNTAX =
            "auto, gpu, slot, node, seq, round, round:N, ppr:N:node, ppr:N:gpu, ppr:N:OBJECT or an OBJECT ("
                    + Keywords.OBJECTS + "); then any of :span, :PE=N, :oversubscribe, :nooversubscribe";

    public enum Kind {
        DEFAULT,
        SLOT,
        NODE,
        SEQ,
        /** Hydra's: the nodes take turns, each for so many ranks or else for its stated slots. */
        ROUND,
        OBJECT,
        PPR,
        /** One rank for each GPU, or so many. */
        GPU,
        /** Shares all of each node out. */
        AUTO
    }

    /** @throws IllegalArgumentException if it is malformed */
    public static Mapping parse(String text) {
        var words = new ArrayDeque<>(Keywords.words(text));
        String first = words.element().contains("=") ? "" : words.remove();
        String keyword = first.isBlank()
                ? "default"
                : Keywords.keywordOrObject(first, "slot", "node", "seq", "round", "ppr", "gpu", "auto");
        Kind kind = List.of("default", "slot", "node", "seq", "round", "ppr", "gpu", "auto")
                        .contains(keyword)
                ? Kind.valueOf(keyword.toUpperCase(Locale.ROOT))
                : Kind.OBJECT;
        Level level = kind == Kind.OBJECT ? Keywords.level(keyword) : Level.BOARD;
        int perObject = 0;
        if (kind == Kind.PPR) {
            if (words.size() < 2) {
                throw new IllegalArgumentException("ppr needs a number and an object, as in ppr:2:socket");
            }
            perObject = Allocation.parseCount(words.remove());
            String object = Keywords.keywordOrObject(words.remove(), "node", "gpu");
            kind = object.equals("gpu") ? Kind.GPU : kind;
            level = object.equals("node") || kind == Kind.GPU ? Level.BOARD : Keywords.level(object);
        }
        if (kind == Kind.ROUND && !words.isEmpty() && words.element().matches("\\d+")) {
            perObject = Allocation.parseCount(words.remove());
        }
        boolean span = false;
        int cpusPerRank = 0;
        Optional<Boolean> oversubscribe = Optional.empty();
        for (String word : words) {
            String[] pair = word.split("=", 2);
            String modifier = Keywords.keyword(pair[0], List.of("span", "pe", "oversubscribe", "nooversubscribe"));
            if (modifier.equals("pe") != (pair.length == 2)) {
                throw new IllegalArgumentException(
                        "'" + word + "': PE needs a number, and the other modifiers take none");
            }
            if (modifier.equals("pe") ? cpusPerRank != 0 : !modifier.equals("span") && oversubscribe.isPresent()) {
                throw new IllegalArgumentException("'" + word + "' conflicts with an earlier modifier");
            }
            switch (modifier) {
                case "span" -> span = true;
                case "pe" -> cpusPerRank = Allocation.parseCount(pair[1].strip());
                default -> oversubscribe = Optional.of(modifier.equals("oversubscribe"));
            }
        }
        return new Mapping(kind, level, perObject, span, cpusPerRank, oversubscribe, text);
    }

    /** Returns this with another object, or by slot for the board. */
    public Mapping defaultingTo(Level object) {
        return new Mapping(
                object == Level.BOARD ? Kind.SLOT : Kind.OBJECT, object, 0, span, cpusPerRank, oversubscribe, text);
    }

    public String describe() {
        String object = kind == Kind.GPU ? "gpu" : level == Level.BOARD && kind == Kind.PPR ? "node" : level.keyword();
        String policy = kind == Kind.OBJECT
                ? object
                : kind == Kind.PPR || (kind == Kind.GPU && perObject > 0)
                        ? "ppr:" + perObject + ":" + object
                        : kind.name().toLowerCase(Locale.ROOT) + (perObject > 0 ? ":" + perObject : "");
        return policy + (span ? ":span" : "") + (cpusPerRank > 0 ? ":PE=" + cpusPerRank : "");
    }

    @Override
    public String toString() {
        return text;
    }
}
