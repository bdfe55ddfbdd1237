package io.orrery.gogo;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Dvm;
import io.orrery.api.JobStatus;
import io.orrery.api.Orrery;
import io.orrery.mca.Selector;
import io.orrery.wireup.Wireup;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ShellCommandsTest {
    /** Returns an object whose methods, by name, return these values. */
    private static <T> T answering(Class<T> type, Map<String, Object> answers) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (self, method, arguments) -> answers.get(method.getName())));
    }

    private static Dvm dvmWithOneJob(String name, Optional<Instant> started) {
        var job = new JobStatus(1, "./app", 4, Instant.EPOCH, started, Optional.empty(), Optional.empty());
        return answering(Dvm.class, Map.of("name", name, "jobs", List.of(job)));
    }

    private final ShellCommands commands = new ShellCommands(
            answering(
                    Orrery.class,
                    Map.of(
                            "machines",
                            List.of(
                                    dvmWithOneJob("a", Optional.of(Instant.EPOCH)),
                                    dvmWithOneJob("b", Optional.empty())))),
            answering(Selector.class, Map.of("frameworks", List.of(Wireup.FRAMEWORK))));

    @Test
    void jobsListsThoseOfEveryDvm() {
        assertThat(commands.jobs().replaceAll(" +", " ").lines())
                .containsExactly("DVM JOB STATE RANKS COMMAND", "a 1 running 4 ./app", "b 1 queued 4 ./app");
    }

    @Test
    void selectNamesTheFrameworksWhenGivenAnother() {
        assertThat(commands.select("wireup", "wierup")).isEqualTo("the frameworks are wireup");
    }
}
