package io.orrery.mca;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The declaration of a typed setting. Start with {@link #of} and refine it; {@link Settings#get} gives its value.
 *
 * @param <T> the type of the value
 */
public final class Variable<T> {
    /** Which processes must change a value together. No scope keeps a source from giving the first value. */
    public enum Scope {
        CONSTANT,
        READONLY,
        LOCAL,
        GROUP,
        GROUP_EQ,
        ALL,
        ALL_EQ
    }

    /** Marks of a variable, or of one of its synonyms. */
    public enum Flag {
        /** Listed only by {@code info --internal}. */
        INTERNAL,
        /** Values from any source are ignored, with a warning. */
        DEFAULT_ONLY,
        /** May be changed by {@link Settings#with}, unless the scope is constant or read-only. */
        SETTABLE,
        /** Setting it gives a warning. */
        DEPRECATED,
        /** Values from files are ignored, with a warning. */
        ENVIRONMENT_ONLY,
        /** Read once for a virtual machine, and not for each job. */
        PER_DVM
    }

    /** A second name for the same value. */
    public record Synonym(String name, Set<Flag> flags) {}

    private static final int LAST_LEVEL = 9;

    private final String name;
    private final ValueType<T> type;
    private final T defaultValue;
    private final String help;
    private final int level;
    private final Scope scope;
    private final Set<Flag> flags;
    private final List<Synonym> synonyms;

    private Variable(
            String name,
            ValueType<T> type,
            T defaultValue,
            String help,
            int level,
            Scope scope,
            Set<Flag> flags,
            List<Synonym> synonyms) {
        if (level < 1 || level > LAST_LEVEL) {
            throw new IllegalArgumentException(name + " needs a level from 1 to 9, got " + level);
        }
        if (flags.contains(Flag.DEFAULT_ONLY) && flags.contains(Flag.SETTABLE)) {
            throw new IllegalArgumentException(name + " cannot be both default-only and settable");
        }
        this.name = name;
        this.type = type;
        this.defaultValue = defaultValue;
        this.help = help;
        this.level = level;
        this.scope = scope;
        this.flags = Set.copyOf(flags);
        this.synonyms = List.copyOf(synonyms);
    }

    /**
     * Declares a read-only variable of level 9.
     *
     * @param name the full name, as in {@code plm_rsh_agent}
     */
    public static <T> Variable<T> of(String name, ValueType<T> type, T defaultValue, String help) {
        return new Variable<>(name, type, defaultValue, help, LAST_LEVEL, Scope.READONLY, Set.of(), List.of());
    }

    /** Declares a switch that is off by default. */
    public static Variable<Boolean> flag(String name, String help) {
        return of(name, ValueType.BOOL, false, help);
    }

    /** Declares a string that is unset, and so empty, by default. */
    public static Variable<String> string(String name, String help) {
        return of(name, ValueType.STRING, "", help);
    }

    /** Declares {@code <framework>_<component>_priority}. */
    public static Variable<Integer> priority(String framework, String component, int priority) {
        return of(
                framework + "_" + component + "_priority",
                ValueType.INT,
                priority,
                "Priority of the " + component + " component");
    }

    /** Returns this variable at another level: 1 to 3 are for users, 4 to 6 for tuners, 7 to 9 for developers. */
    public Variable<T> atLevel(int newLevel) {
        return new Variable<>(name, type, defaultValue, help, newLevel, scope, flags, synonyms);
    }

    public Variable<T> inScope(Scope newScope) {
        return new Variable<>(name, type, defaultValue, help, level, newScope, flags, synonyms);
    }

    public Variable<T> with(Flag flag) {
        var more = new HashSet<>(flags);
        more.add(flag);
        return new Variable<>(name, type, defaultValue, help, level, scope, more, synonyms);
    }

    /** Returns this variable with a second name, which may be deprecated or internal on its own. */
    public Variable<T> withSynonym(String synonym, Flag... synonymFlags) {
        var more = new ArrayList<>(synonyms);
        more.add(new Synonym(synonym, Set.of(synonymFlags)));
        return new Variable<>(name, type, defaultValue, help, level, scope, flags, more);
    }

    public String name() {
        return name;
    }

    /** Returns the primary name, then the synonyms. */
    public List<String> names() {
        var names = new ArrayList<String>();
        names.add(name);
        for (Synonym synonym : synonyms) {
            names.add(synonym.name());
        }
        return names;
    }

    public ValueType<T> type() {
        return type;
    }

    public T defaultValue() {
        return defaultValue;
    }

    public String help() {
        return help;
    }

    public int level() {
        return level;
    }

    public Scope scope() {
        return scope;
    }

    public boolean has(Flag flag) {
        return flags.contains(flag);
    }

    public boolean isSettable() {
        return has(Flag.SETTABLE) && scope != Scope.CONSTANT && scope != Scope.READONLY;
    }

    public List<Synonym> synonyms() {
        return synonyms;
    }

    @Override
    public String toString() {
        return name;
    }
}
