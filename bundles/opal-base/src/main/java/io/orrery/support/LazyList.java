package io.orrery.support;

import java.util.AbstractList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntFunction;

/** An unchanging list whose elements are made each time that they are read. A list of a million ranks so costs no object for each. */
public final class LazyList<T> extends AbstractList<T> implements RandomAccess {
    private final int size;
    private final IntFunction<T> elements;

    /** @param elements gives equal answers whenever it is asked, from any thread */
    public LazyList(int size, IntFunction<T> elements) {
        this.size = size;
        this.elements = elements;
    }

    /** As {@link List#copyOf}, but a lazy list stays one. */
    public static <T> List<T> copyOf(List<T> list) {
        return list instanceof LazyList ? list : List.copyOf(list);
    }

    @Override
    public T get(int index) {
        return elements.apply(Objects.checkIndex(index, size));
    }

    @Override
    public int size() {
        return size;
    }
}
