package io.orrery.dvm.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.cli.options.EarlyAnswer;
import io.orrery.command.Invocation;
import io.orrery.dvm.Doubles;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DvmCommandTest {
    @ParameterizedTest
    @EnumSource
    void eachIsFoundByItsNameAndGetsTheWordsAfterIt(DvmCommand command) {
        Invocation line =
                Doubles.invocation(command.fullName() + " --json 3", Map.of(), OutputStream.nullOutputStream());

        assertThat(DvmCommand.require(line.arguments())).isEqualTo(command);
        assertThat(command.invocation(line, line.arguments()).arguments()).containsExactly("--json", "3");
        assertThat(DvmCommand.list().help("")).contains("  " + command.fullName() + " ");
    }

    @ParameterizedTest
    @CsvSource({
        "dvm, dvm lacks its command, orrery dvm --help",
        "dvm stpo, unknown command 'dvm stpo', orrery dvm stop",
        "component instal x.jar, unknown command 'component instal', orrery component install",
        "sbumit x, unknown command 'sbumit', orrery submit"
    })
    void otherWordsGetTheNearestCommand(String words, String what, String remedy) {
        assertThatThrownBy(() -> DvmCommand.require(List.of(words.split(" "))))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        refusal -> assertThat(refusal.problem())
                                .extracting(Problem::what, Problem::remedy)
                                .containsExactly(what, remedy));
    }

    @Test
    void aGroupsHelpListsOnlyItsCommands() {
        assertThatThrownBy(() -> DvmCommand.require(List.of("dvm", "--help")))
                .isInstanceOf(EarlyAnswer.class)
                .hasMessageContainingAll("dvm start", "dvm stop")
                .hasMessageNotContaining("submit");
    }
}
