package io.orrery.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.OutputStream;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JobSpecTest {
    private final JobSpec.Builder job = JobSpec.builder().program(Program.of("true"));

    @Test
    void aLimitIsASizeOrMinusOne() {
        assertThat(job.limit("core", -1).limit("stack", 0).build().limits())
                .containsOnly(Map.entry("core", -1L), Map.entry("stack", 0L));
        assertThatThrownBy(() -> job.limit("core", -2))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("-1 means no limit");
        assertThatThrownBy(() -> job.limit("cores", 1)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aNullIsRefusedWhereItIsGiven() {
        var out = OutputStream.nullOutputStream();
        List<Runnable> mistakes = List.of(
                () -> job.listener(null),
                () -> job.output(null),
                () -> job.program(null),
                () -> job.directory(null),
                () -> job.input(null, 0),
                () -> job.timeout(null),
                () -> job.parameter("a", null),
                () -> job.environment(Collections.singletonMap("A", null)),
                () -> job.environment(Collections.singletonMap(null, "a")),
                () -> new Output.Raw(null),
                () -> new Output.PerRank(null),
                () -> new Output.Merged(out, null, false),
                () -> Hosts.of(null),
                () -> Program.of("a").withHosts(null),
                () -> Program.of("a").withVariable("A", null),
                () -> DvmSpec.on(null),
                () -> DvmSpec.on(Hosts.ANY).withWarnings(null),
                () -> DvmSpec.on(Hosts.ANY).withName(null));
        assertThat(mistakes)
                .allSatisfy(mistake -> assertThatThrownBy(mistake::run).isInstanceOf(NullPointerException.class));
        assertThat(job.build().programs()).hasSize(1);
    }

    @Test
    void aSpecDoesNotChangeWithItsBuilder() {
        JobSpec first = job.parameter("a", "1").build();
        job.parameter("a", "2").program(Program.of("false")).limit("core", 0);
        assertThat(first.parameters()).containsOnly(Map.entry("a", "1"));
        assertThat(first.programs()).hasSize(1);
        assertThat(first.limits()).isEmpty();
    }
}
