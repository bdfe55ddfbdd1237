package io.orrery.api;

import io.orrery.base.RawText;
import io.orrery.support.json.JsonObject;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of an array: the job runs once for each, with the index in {@code ORRERY_TASK}. Immutable: each {@code with} method returns a copy.
 */
public final class TaskArray {
    /** The most tasks that an array may have. */
    public static final int MAX_TASKS = 100_000_000;

    /** Linux passes no longer variable than 128 KiB. */
    private static final int MAX_ITEM_BYTES = 128_000;

    private final int first;
    private final int step;
    private final int size;
    private final List<String> items;
    private final int limit;

    private TaskArray(int first, int step, int size, List<String> items, int limit) {
        this.first = first;
        this.step = step;
        this.size = size;
        this.items = items;
        this.limit = limit;
    }

    /** Returns a task for each index from the first to the last. */
    public static TaskArray range(int first, int last) {
        return range(first, last, 1);
    }

    /** Returns a task for the first index, and for each further step that does not pass the last. */
    public static TaskArray range(int first, int last, int step) {
        if (first < 0 || last < first || step < 1) {
            throw new IllegalArgumentException("the indexes must rise from 0 or more, in steps of 1 or more");
        }
        if ((last - first) / step >= MAX_TASKS) {
            throw new IllegalArgumentException("an array has at most " + MAX_TASKS + " tasks");
        }
        return new TaskArray(first, step, (last - first) / step + 1, List.of(), 0);
    }

    /** Returns a task for each item, which it gets in {@code ORRERY_ITEM}. The indexes count from 1. */
    public static TaskArray ofItems(List<String> items) {
        List<String> copy = List.copyOf(items);
        if (copy.isEmpty()) {
            throw new IllegalArgumentException("an array needs an item");
        }
        for (int at = 0; at < copy.size(); at++) {
            String item = copy.get(at);
            if (item.indexOf('\0') >= 0 || RawText.encode(item).length > MAX_ITEM_BYTES) {
                throw new IllegalArgumentException("item " + (at + 1) + " has a NUL byte or more than " + MAX_ITEM_BYTES
                        + " bytes, which Linux cannot pass to a program");
            }
        }
        return new TaskArray(1, 1, copy.size(), copy, 0);
    }

    /** Lets at most so many tasks run at once. */
    public TaskArray withLimit(int atOnce) {
        if (atOnce < 1) {
            throw new IllegalArgumentException("the limit must be at least 1, got " + atOnce);
        }
        return new TaskArray(first, step, size, items, atOnce);
    }

    /** Returns the number of tasks. */
    public int size() {
        return size;
    }

    /** Returns the index of the task at a position, which counts from 0. */
    public int indexAt(int position) {
        return first + step * Objects.checkIndex(position, size);
    }

    /** Returns the position of the task with this index, if there is one. */
    public OptionalInt positionOf(int index) {
        return index >= first && (index - first) % step == 0 && (index - first) / step < size
                ? OptionalInt.of((index - first) / step)
                : OptionalInt.empty();
    }

    /** Returns the item of the task at a position, if the array was made of items. */
    public Optional<String> itemAt(int position) {
        return items.isEmpty() ? Optional.empty() : Optional.of(items.get(position));
    }

    public OptionalInt limit() {
        return limit == 0 ? OptionalInt.empty() : OptionalInt.of(limit);
    }

    JsonObject toJson() {
        JsonObject json = items.isEmpty()
                ? new JsonObject()
                        .put("first", first)
                        .put("last", indexAt(size - 1))
                        .putUnless(1, "step", step)
                : new JsonObject().put("items", items);
        return json.putUnless(0, "limit", limit);
    }

    static TaskArray fromJson(JsonObject json) {
        TaskArray array = json.has("items")
                ? ofItems(json.texts("items"))
                : range(json.integer("first"), json.integer("last"), json.integer("step", 1));
        return json.has("limit") ? array.withLimit(json.integer("limit")) : array;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TaskArray array
                && first == array.first
                && step == array.step
                && size == array.size
                && limit == array.limit
                && items.equals(array.items);
    }

    @Override
    public int hashCode() {
        return Objects.hash(first, step, size, limit, items);
    }

    /** Returns text such as {@code 1-99:2%10}. */
    @Override
    public String toString() {
        return first + "-" + indexAt(size - 1) + (step == 1 ? "" : ":" + step) + (limit == 0 ? "" : "%" + limit);
    }
}
