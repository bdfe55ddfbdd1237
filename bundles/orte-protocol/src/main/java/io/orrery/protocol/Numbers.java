package io.orrery.protocol;

import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** An immutable list of ranks or process ids, without an object for each. */
public final class Numbers {
    private final int[] values;

    private Numbers(int[] values) {
        this.values = values;
    }

    public static Numbers of(int... values) {
        return new Numbers(values.clone());
    }

    public static Numbers of(int size, IntUnaryOperator valueAt) {
        int[] values = new int[size];
        Arrays.setAll(values, valueAt);
        return new Numbers(values);
    }

    public int size() {
        return values.length;
    }

    public int get(int index) {
        return values[index];
    }

    public void forEach(IntConsumer action) {
        for (int value : values) {
            action.accept(value);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Numbers numbers && Arrays.equals(values, numbers.values);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(values);
    }

    @Override
    public String toString() {
        return Arrays.toString(values);
    }
}
