package io.orrery.head.names;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.ProblemException;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class NameServiceTest {
    private final List<Runnable> timers = new ArrayList<>();
    private final MemoryBudget memory = new MemoryBudget(12 << 20, "here");
    private final List<Optional<String>> answers = new ArrayList<>();
    /** Jobs 10 to 19 are one family. */
    private final NameService<Integer> names = new NameService<>(job -> job / 10, memory::open, new Scheduler() {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public Timer after(Duration delay, Runnable task) {
            timers.add(task);
            return () -> timers.remove(task);
        }
    });

    private void lookUp(int job, int seconds) {
        names.lookup(
                job,
                "port",
                Duration.ofSeconds(seconds),
                found -> answers.add(found.map(bytes -> new String(bytes, UTF_8))));
    }

    @Test
    void aJobFindsItsOwnFamilysNameFirst() {
        names.publish(20, "port", "theirs".getBytes(UTF_8), false);
        names.publish(10, "port", "ours".getBytes(UTF_8), true);
        lookUp(11, 0);
        lookUp(11, 0);
        assertThat(answers).containsExactly(Optional.of("ours"), Optional.of("theirs"));
    }

    @Test
    void aLookupWaitsForAPublisherOrItsTime() {
        lookUp(10, 5);
        timers.get(0).run();
        lookUp(10, 5);
        names.publish(20, "port", "late".getBytes(UTF_8), false);
        assertThat(answers).containsExactly(Optional.empty(), Optional.of("late"));
        assertThat(timers).isEmpty();
    }

    @Test
    void aJobThatPublishesTooMuchIsRefusedAloneAndLeavesNothing() {
        names.publish(10, "a", new byte[5 << 20], false);
        assertThatThrownBy(() -> names.publish(10, "b", new byte[5 << 20], false))
                .isInstanceOf(ProblemException.class);
        names.publish(20, "b", new byte[100], false);
        lookUp(10, 5);
        names.forget(10);
        names.forget(20);
        assertThat(memory.heldBytes()).isZero();
        assertThat(timers).isEmpty();
    }
}
