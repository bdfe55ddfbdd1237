package io.orrery.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobSpecTest {
    @Provide
    Arbitrary<String> texts() {
        // A lone surrogate stands for a byte that is not UTF-8.
        return Arbitraries.strings()
                .withChars("a \"\\\n\té%$'<\uDCFF")
                .ofMinLength(1)
                .ofMaxLength(8);
    }

    @Property(tries = 200, seed = "1")
    void jsonGivesAnEqualJobBack(
            @ForAll("texts") String text, @ForAll @IntRange(min = 1, max = 1000) int number, @ForAll boolean items) {
        JobSpec job = JobSpec.builder()
                .program(Program.of("app", text, "")
                        .withRanks(number)
                        .withVariable("V", text)
                        .withDirectory(text))
                .program(Program.of(text).withParameter("btl", text).withHosts(new Hosts(text, "file")))
                .parameter("p", text)
                .environment(Map.of("A", text, "B", ""))
                .umask(number % 0777)
                .limit("stack", number)
                .timeout(Duration.ofMillis(number))
                .name(text)
                .label("stage", text)
                .key(text)
                .priority(-number)
                .after(number)
                .after(1)
                .afterAny(2)
                .array((items ? TaskArray.ofItems(List.of(text, "b")) : TaskArray.range(3, 3 + number, 7))
                        .withLimit(number))
                .retries(number)
                .held(items)
                .outputFile("%j-%a.out")
                .build();
        assertThat(job.toJson()).matches("[ -~]*");
        assertThat(JobSpec.fromJson(job.toJson())).isEqualTo(job).hasSameHashCodeAs(job);
        assertThat(job.toBuilder().build()).isEqualTo(job);
        assertThat(job.toBuilder().label("more", "").build()).isNotEqualTo(job);
        Program first = job.programs().get(0);
        assertThat(Program.fromJson(first.toJson()))
                .isEqualTo(first)
                .isNotEqualTo(first.toBuilder().ranks(0).build());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            []                                                     | one JSON object
            {"programs":                                           | not JSON
            {}                                                     | 'programs'
            {"programs":[{"command":[1]}]}                         | 'command' has the wrong type
            {"programs":[{"command":["a"],"ranks":9999999999}]}    | too large
            {"programs":[{"command":["a"]}],"timeout":"soon"}      | PT90S
            {"programs":[{"command":["a"]}],"umask":-1}            | umask
            {"programs":[{"command":["a"]}],"array":{"first":2}}   | 'last' is missing
            """)
    void badJsonNamesItsFault(String json, String fault) {
        assertThatThrownBy(() -> JobSpec.fromJson(json))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(fault);
    }

    @Test
    void aNameCannotLeadTheOutputToAnotherDirectory() {
        JobSpec.Builder job = JobSpec.builder()
                .program(Program.of("/bin/app"))
                .directory(Path.of("/jobs"))
                .outputFile("%x/%j.%a%%");
        assertThat(job.build().outputFileOf(7, OptionalInt.empty())).contains(Path.of("/jobs/app/7.0%"));
        assertThat(job.name("..").build().outputFileOf(7, OptionalInt.empty())).contains(Path.of("/jobs/_/7.0%"));
        JobSpec array = job.name("a/%j").array(TaskArray.range(1, 9)).build();
        assertThat(array.outputFileOf(7, OptionalInt.of(3))).contains(Path.of("/jobs/a_%j/7.3%"));
        assertThat(array.outputFileOf(7, OptionalInt.empty())).isEmpty();
        assertThatThrownBy(() -> job.outputFile("50%")).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aRangeMayEndAtTheLargestNumber() {
        TaskArray array = TaskArray.range(1, Integer.MAX_VALUE, Integer.MAX_VALUE / 2);
        assertThat(array.size()).isEqualTo(3);
        assertThat(array.positionOf(array.indexAt(2))).hasValue(2);
        assertThat(array.positionOf(2)).isEmpty();
        assertThatThrownBy(() -> TaskArray.range(0, Integer.MAX_VALUE)).hasMessageContaining("at most");
    }
}
