package io.orrery.selector.catalog;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Answers that hold until the container changes. One that was being worked out during a change is not kept. */
public final class Memo<K, V> {
    private volatile Map<K, V> answers = new ConcurrentHashMap<>();

    public V get(K key, Function<K, V> source) {
        Map<K, V> known = answers;
        V answer = known.get(key);
        if (answer == null) {
            answer = source.apply(key);
            known.put(key, answer);
        }
        return answer;
    }

    public void clear() {
        answers = new ConcurrentHashMap<>();
    }
}
