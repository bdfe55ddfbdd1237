package io.orrery.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class SerialExecutorTest {
    @Test
    void tasksRunInOrderOnOneThreadAndOutliveOneThatThrows() {
        var pool = new ArrayList<Runnable>();
        var done = new ArrayList<String>();
        var serial = new SerialExecutor(pool::add);
        serial.execute(() -> serial.execute(() -> done.add("queued by the first")));
        serial.execute(() -> {
            var error = new AssertionError("thrown on purpose");
            error.setStackTrace(new StackTraceElement[0]);
            throw error;
        });
        serial.execute(() -> done.add("third"));
        assertThat(pool).hasSize(1);
        pool.remove(0).run();
        assertThat(done).containsExactly("third", "queued by the first");

        serial.execute(() -> {});
        assertThat(pool).hasSize(1);
    }
}
