package io.orrery.selector.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.selector.variables.JobContext;
import io.orrery.selector.variables.Snapshot;
import io.orrery.selector.variables.Sources;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectionListTest {
    private static SelectionList parse(String source, String list) {
        var context = new JobContext(Map.of(source + "_MCA_demo", list), Path.of("/"), Optional.empty(), warning -> {});
        Snapshot settings = new Sources(Map.of("mca_base_param_files", "none"), context).preliminary();
        return SelectionList.of("demo", settings, Set.of("a", "b", "c"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ORRERY|''|abc",
                "ORRERY|b,a|ab",
                "ORRERY|^^a,b|c",
                "ORRERY|^nosuch|abc",
                "OMPI|a,nosuch|a",
                "OMPI|nosuch|abc",
                "OMPI|a,^b|abc"
            })
    void allows(String source, String list, String allowed) {
        assertThat(Stream.of("a", "b", "c").filter(parse(source, list)::allows).collect(Collectors.joining()))
                .isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"a,^b|'a,^b'", "^a,^b|'^a,^b'", "a,nosuch|nosuch", "A|A"})
    void refuses(String list, String quoted) {
        assertThatThrownBy(() -> parse("ORRERY", list)).hasMessageContainingAll("demo", "'" + quoted + "'");
    }
}
