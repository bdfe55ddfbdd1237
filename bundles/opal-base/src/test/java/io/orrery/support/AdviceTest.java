package io.orrery.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.base.Problem;
import io.orrery.headline.Headline;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class AdviceTest {
    /** All but the commands, and what runs in a rank and never meets the embedding API. */
    private static final String BEHIND_THE_API =
            "(?!orte-cli|orte-dvm|gogo|opal-rank|opal-pmi|pmix-).*|orte-dvm/.*/(connected|protocol|remote|session)/.*";

    private static final Pattern OPTION_OR_COMMAND =
            Pattern.compile("(?<![^\\s(])(--?[a-zA-Z][a-z-]*(?![^\\s,;.)])|orrery [a-z]+|dvm (start|stop|add|drain))");

    /** Advice about other programs names their options. */
    private static final Pattern OTHER_PROGRAMS =
            Pattern.compile("(ulimit|numactl|lstopo|ssh|kubectl exec|kill) --?[\\w-]+");

    /** These hold scripts, the rules themselves, or the forms of lines in files. */
    private static final Set<String> NO_ADVICE =
            Set.of("Watchdog.java", "SignalWitness.java", "Advice.java", "ParameterReader.java");

    private static List<SourceTexts.Text> texts;

    @BeforeAll
    static void readSources() throws IOException {
        texts = SourceTexts.of(BEHIND_THE_API);
    }

    private static boolean namesAnOption(String text) {
        return OPTION_OR_COMMAND
                .matcher(OTHER_PROGRAMS.matcher(text).replaceAll(""))
                .find();
    }

    /** If this fails, give the option a rule in {@link Advice}. */
    @Test
    void noTextBehindTheApiNamesAnOptionToAProgram() {
        List<SourceTexts.Text> withOptions = texts.stream()
                .filter(text -> !NO_ADVICE.contains(text.file()))
                // A single word is an argument for another program, unless the head or the placement has it.
                .filter(text -> text.words().contains(" ") || text.bundle().matches("orte-(head|placement)"))
                .filter(text -> namesAnOption(text.words()))
                .toList();

        assertThat(withOptions).hasSizeGreaterThan(50);

        assertThat(withOptions)
                .filteredOn(text -> namesAnOption(Advice.FOR_PROGRAMS.reword(text.words())))
                .isEmpty();
        assertThat(withOptions)
                .map(text -> Advice.FOR_PROGRAMS.reword(text.words()))
                .allSatisfy(once -> assertThat(Advice.FOR_PROGRAMS.reword(once)).isEqualTo(once));
    }

    /** If this fails, use that headline, or add one for the new problem. */
    @Test
    void noProblemGetsACodeByChance() {
        assertThat(texts)
                .filteredOn(text -> text.call().matches("Problem(Exception)?") && text.position() == 0)
                .isNotEmpty()
                .filteredOn(text -> Headline.of(text.words()).isPresent())
                .isEmpty();
    }

    @Test
    void optionsBecomeMethodsAndVariables() {
        Map.of(
                        "use -n 2, add hosts or slots (--host NAME:N), or pass --oversubscribe",
                        "use Program.withRanks(2), add hosts or slots (Hosts.of(\"NAME:N\")), or use PlacementSpec.withOversubscription",
                        "unset HWLOC_XMLFILE and its like, or pass --mca topo flat",
                        "unset HWLOC_XMLFILE and its like, or use the variable topo=flat",
                        "add direct or brks to --mca grpcomm",
                        "add direct or brks to the variable grpcomm",
                        "leave --bind-to out, or pass --map-by slot:PE=2",
                        "leave hwloc_base_binding_policy out, or use rmaps_base_mapping_policy=slot:PE=2",
                        "raise the hard limit (ulimit -n 4096)",
                        "raise the hard limit (ulimit -n 4096)")
                .forEach((written, shown) ->
                        assertThat(Advice.FOR_PROGRAMS.reword(written)).isEqualTo(shown));
    }

    @Test
    void theUsersWordsStay() {
        var abort = new Problem(Headline.RANK_ABORTED.with(0, "a", 2), "usage: app --host NAME --timeout S", "");
        var missing = new Problem(Headline.PROGRAM_NOT_FOUND.with("--wdir"), "/a/--wdir does not exist", "");
        var value = new Problem(Headline.INVALID_VALUE.with("--host"), "'--prefix $1' is not a host in /a/--xterm", "");

        assertThat(Advice.FOR_PROGRAMS.reword(abort)).isEqualTo(abort);
        assertThat(Advice.FOR_PROGRAMS.reword(missing)).isEqualTo(missing);
        assertThat(Advice.FOR_PROGRAMS.reword(value))
                .isEqualTo(new Problem("invalid value for Hosts.list", value.cause(), ""));
    }

    @Test
    void aCommandKeepsItsAdvice() {
        var late = new Problem(Headline.TIME_LIMIT.with(1), "", "raise --timeout if it needs longer");

        assertThat(Advice.of(Map.of(Advice.VARIABLE.name(), "true")).reword(late))
                .isSameAs(late);
        assertThat(Advice.of(Map.of()).reword(late).remedy())
                .isEqualTo("raise JobSpec.Builder.timeout if it needs longer");
    }
}
