package io.orrery.cli.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.ProblemException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class OptionTableTest {
    private static final List<String> VALUES = List.of("1", "", "-x", "--", "a=b", "=", ":", "--help");

    private final OptionTable<List<String>> table = new OptionTable<>(
            Usage.of("test", "PROGRAM", "Tests", "", "test"),
            List.of(
                    Option.of("--flag", "", (seen, words) -> seen.add("flag " + words)),
                    Option.of("--one VALUE", "", (seen, words) -> seen.add("one " + words)),
                    Option.of("--two NAME VALUE", "", (seen, words) -> seen.add("two " + words))));

    /** No option here warns, so there is no invocation. */
    private List<String> parse(Deque<String> words) {
        var seen = new ArrayList<String>();
        table.parse(words, seen, null);
        return seen;
    }

    @Property(seed = "1", tries = 300)
    void everySpellingMeansTheSameAndTheProgramsWordsAreLeftAlone(@ForAll long seed) {
        var random = new Random(seed);
        var words = new ArrayDeque<String>();
        var meant = new ArrayList<String>();
        for (int left = random.nextInt(6); left > 0; left--) {
            int count = random.nextInt(3);
            String name = List.of("flag", "one", "two").get(count);
            List<String> operands =
                    random.ints(count, 0, VALUES.size()).mapToObj(VALUES::get).toList();
            meant.add(name + " " + operands);
            boolean joined = count > 0 && random.nextBoolean();
            words.add((random.nextBoolean() ? "-" : "--")
                    + (random.nextBoolean() ? name : name.toUpperCase(Locale.ROOT))
                    + (joined ? "=" + operands.get(0) : ""));
            words.addAll(operands.subList(joined ? 1 : 0, count));
        }
        words.addAll(List.of("./app", "--one", "--typo"));

        assertThat(parse(words)).isEqualTo(meant);
        assertThat(words).containsExactly("./app", "--one", "--typo");
    }

    @Property(seed = "1", tries = 300)
    void anUnknownOptionIsRefusedByName(@ForAll String name) {
        String word = "-z" + name.replace("=", "");

        assertThatThrownBy(() -> parse(new ArrayDeque<>(List.of(word))))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        refusal -> assertThat(refusal.problem().what()).isEqualTo("unknown option " + word));
    }
}
