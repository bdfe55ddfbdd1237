package io.orrery.head.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.EndReason;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class AttemptsTest {
    @Property(tries = 300, seed = "1")
    void eachTaskRunsUntilItSucceedsOrHasNoRetryLeft(
            @ForAll @IntRange(min = 1, max = 20) int size, @ForAll @IntRange(max = 3) int retries, @ForAll long seed) {
        var dice = new Random(seed);
        var endedBefore = new BitSet();
        IntStream.range(0, size).filter(position -> dice.nextInt(4) == 0).forEach(endedBefore::set);
        var attempts = new Attempts(size, retries, endedBefore, Map.of());
        var ended = (BitSet) endedBefore.clone();
        int[] runs = new int[size];
        var running = new ArrayList<Attempts.Attempt>();
        while (!attempts.isOver()) {
            if (attempts.hasNext() && (running.isEmpty() || dice.nextBoolean())) {
                Attempts.Attempt next = attempts.next();
                assertThat(ended.get(next.position())).isFalse();
                assertThat(next.number()).isEqualTo(runs[next.position()]++);
                running.add(next);
            } else {
                Attempts.Attempt run = running.remove(dice.nextInt(running.size()));
                boolean succeeds = dice.nextBoolean();
                boolean again = attempts.onEnded(run, succeeds ? EndReason.SUCCEEDED : EndReason.EXIT);
                assertThat(again).isEqualTo(!succeeds && run.number() < retries);
                ended.set(run.position(), !again);
            }
        }
        assertThat(ended.cardinality()).isEqualTo(size);
    }

    @Test
    void aResumedTaskKeepsItsCountAndAStoppedOneIsNotRetried() {
        var attempts = new Attempts(2, 5, new BitSet(), Map.of(0, 3));
        Attempts.Attempt first = attempts.next();
        assertThat(first).isEqualTo(new Attempts.Attempt(0, 3));
        attempts.stop();
        assertThat(attempts.onEnded(first, EndReason.EXIT)).isFalse();
        assertThat(attempts.isOver()).isTrue();
    }
}
