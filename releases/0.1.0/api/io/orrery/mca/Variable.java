package io.orrery.mca;

public final class Variable<T> {
    private Variable() {}
    public enum Scope {
        CONSTANT, READONLY, LOCAL, GROUP, GROUP_EQ, ALL, ALL_EQ;
    }
    public enum Flag {
        INTERNAL, DEFAULT_ONLY, SETTABLE, DEPRECATED, ENVIRONMENT_ONLY, PER_DVM;
    }
    public record Synonym(String name, java.util.Set<Variable.Flag> flags) {}
    public static <T> Variable<T> of(String name, ValueType<T> type, T defaultValue, String help) { throw null; }
    public static Variable<Boolean> flag(String name, String help) { throw null; }
    public static Variable<String> string(String name, String help) { throw null; }
    public static Variable<Integer> priority(String framework, String component, int priority) { throw null; }
    public Variable<T> atLevel(int newLevel) { throw null; }
    public Variable<T> inScope(Variable.Scope newScope) { throw null; }
    public Variable<T> with(Variable.Flag flag) { throw null; }
    public Variable<T> withSynonym(String synonym, Variable.Flag... synonymFlags) { throw null; }
    public String name() { throw null; }
    public java.util.List<String> names() { throw null; }
    public ValueType<T> type() { throw null; }
    public T defaultValue() { throw null; }
    public String help() { throw null; }
    public int level() { throw null; }
    public Variable.Scope scope() { throw null; }
    public boolean has(Variable.Flag flag) { throw null; }
    public boolean isSettable() { throw null; }
    public java.util.List<Variable.Synonym> synonyms() { throw null; }
    public String toString() { throw null; }
}
