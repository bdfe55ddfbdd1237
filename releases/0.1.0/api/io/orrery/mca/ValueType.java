package io.orrery.mca;

public final class ValueType<T> {
    private ValueType() {}
    public static final ValueType<Integer> INT = null;
    public static final ValueType<Long> UNSIGNED_INT = null;
    public static final ValueType<Long> UNSIGNED_LONG = null;
    public static final ValueType<Long> UNSIGNED_LONG_LONG = null;
    public static final ValueType<Long> SIZE_T = null;
    public static final ValueType<Boolean> BOOL = null;
    public static final ValueType<Double> DOUBLE = null;
    public static final ValueType<String> STRING = null;
    public static final ValueType<String> VERSION_STRING = null;
    public static ValueType<Integer> enumerated(java.util.Map<Integer,String> choices) { throw null; }
    public static ValueType<Integer> intWithNames(java.util.Map<Integer,String> names) { throw null; }
    public static <T> ValueType<T> parsedBy(String legalValues, java.util.function.Function<String,T> parser) { throw null; }
    public static ValueType<Integer> intBetween(int least, int most) { throw null; }
    public String name() { throw null; }
    public String legalValues() { throw null; }
    public java.util.Map<Integer,String> choices() { throw null; }
    public T parse(String text) { throw null; }
    public String format(T value) { throw null; }
}
