package io.orrery.cli.jobline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.cli.Terminal;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.support.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobLineParserTest {
    private final Terminal terminal = new Terminal();
    private final JobLineParser parser = new JobLineParser(
            new OptionTable<>(Usage.of("orrery run", "", "Runs", "", "orrery run x"), JobOptions.all()));

    @TempDir
    Path directory;

    private JobLine parse(String words) {
        return parser.parse(new JobLine(terminal.type(directory, words.split(" ")), Dialect.OPENMPI));
    }

    @Test
    void eachProgramHasItsOwnOptionsAndKeepsItsArguments() {
        List<Program> programs =
                parse("-n 2 -x A=1 a -n 9 : --wdir d -x HOME b").programs();

        assertThat(programs).extracting(Program::command).containsExactly(List.of("a", "-n", "9"), List.of("b"));
        assertThat(programs).extracting(Program::ranks).containsExactly(2, 0);
        assertThat(programs).extracting(Program::directory).containsExactly("", "d");
        assertThat(programs)
                .extracting(Program::variables)
                .containsExactly(Map.of("A", "1"), Map.of("HOME", "/home/me"));
    }

    @Test
    void optionsBecomeVariablesAndNameTheCallersFiles() {
        JobSpec job =
                parse("--tag-output --am a:/dev/fd/63 --timeout 1.5 x").toJob().build();

        assertThat(job.parameters())
                .containsOnly(
                        Map.entry("orte_advise_options", "true"),
                        Map.entry("orte_tag_output", "true"),
                        Map.entry("mca_base_param_file_prefix", "a:/proc/7/fd/63"));
        assertThat(job.timeout()).contains(Duration.ofMillis(1500));
    }

    @Test
    void anAppfileTakesTheCommandLinesOptionsAsDefaults() throws IOException {
        Files.writeString(directory.resolve("app"), "# two programs\r\n\r\n-n\t2 a // first\r\nb\r\n");

        List<Program> programs = parse("-n 3 --app app").programs();

        assertThat(programs).extracting(Program::command).containsExactly(List.of("a"), List.of("b"));
        assertThat(programs).extracting(Program::ranks).containsExactly(2, 3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
        a http://x/y   ! a,http:      ! '//x/y' is dropped
        a /data//in b  ! a,/data      ! '//in b' is dropped
        a //host/share ! a            ! '//host/share' is dropped
        a run#2        ! a,run        ! '#2' is dropped
        a "b c"        ! a,"b,c"      ! split at every blank
        a --t='b c'    ! a,--t='b,c'  ! split at every blank
        a “b”          ! a,“b”        ! curly quotes
        a b\\ c        ! a,b\\,c      ! backslash
        a $HOME        ! a,$HOME      ! nothing is expanded
        a >log         ! a,>log       ! '>log' is a plain word
        a b\u200B      ! a,b\u200B    ! b<U+200B>
        """)
    void anAppfileKeepsItsMeaningAndWarnsOfWhatWasNotMeant(String text, String command, String warning)
            throws IOException {
        Files.writeString(directory.resolve("app"), "fine it's a/b # \"note\" http://x\nfine //note\n" + text);

        assertThat(parse("--app app").programs().get(2).command()).containsExactly(command.split(","));
        assertThat(terminal.errors).singleElement().asString().contains("app:3: ", warning);
    }

    @Test
    void aGeneratedAppfileGetsOnlyAFewWarnings() throws IOException {
        Files.writeString(directory.resolve("app"), "a http://x\n".repeat(500));
        parse("--app app");

        assertThat(terminal.errors).hasSize(11).last().asString().contains("490 more");
    }

    @Test
    void anErrorInAnAppfileNamesItsLine() throws IOException {
        Files.writeString(directory.resolve("app"), "a\n-n two b\n");

        assertThatThrownBy(() -> parse("--app app")).hasMessageContaining("app:2: invalid value for -n");
    }

    @Test
    void aDvmsOptionsAreDefaultsThatAJobOverrides() {
        var dvm = new JobLine(terminal.type(directory), Dialect.OPENMPI);
        dvm.part.ranks = 4;
        dvm.part.directory = "work";

        Program program = parser.parse(dvm.asDefaultsFor(terminal.type(Path.of("/"), "-n", "1", "x")))
                .programs()
                .get(0);

        assertThat(program.ranks()).isEqualTo(1);
        assertThat(program.directory()).isEqualTo(directory + "/work");
    }

    @Test
    void aJobGetsItsDvmsSearchPathAndExtendsItsVariables() {
        var dvm = new JobLine(terminal.type(directory), Dialect.OPENMPI);
        dvm.part.searchPath = "/site/bin";
        dvm.export("PATH=/bin");
        dvm.export("LIST=dvm");

        JobLine job = parser.parse(dvm.asDefaultsFor(terminal.type(directory, "--prepend-env", "LIST", "job", "x")));

        assertThat(job.programs().get(0).variables()).isEqualTo(Map.of("PATH", "/site/bin:/bin", "LIST", "job:dvm"));
    }

    @Test
    void quietSilencesTheWarningOfAnUnsetVariable() {
        parse("-x UNSET a");
        parse("-q -x UNSET a");

        assertThat(terminal.errors).singleElement().asString().contains("exports nothing");
    }

    @ParameterizedTest
    @CsvSource({
        "-n 2, no program to run",
        ":, no program to run",
        "a : -n 2, no program to run",
        "\u2013np 2 a, unknown option \u2013np",
        "-n -1 a, invalid value for -n",
        "--timeout soon a, invalid value for --timeout",
        "-x =1 a, invalid value for -x",
        "--mca v 1 --mca v 2 a, v is given twice",
        "a : --app f, --app cannot stand here"
    })
    void aBadLineIsRefused(String line, String what) {
        assertThatThrownBy(() -> parse(line))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        refusal -> assertThat(refusal.problem().what()).isEqualTo(what));
    }
}
