package io.orrery.placement.hosts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.ProblemException;
import io.orrery.ras.Allocation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostListTest {
    private static List<HostEntry> file(String text) {
        return HostSyntax.parseFile(text.replace("\\n", "\n").lines().toList(), "f");
    }

    private static HostPool pool(HostWish... wishes) {
        return HostPool.of(
                List.of(),
                List.of(wishes),
                Optional.empty(),
                "here",
                name -> Set.of("here", "localhost").contains(name));
    }

    private static String describe(HostPool pool) {
        return pool.hosts().stream()
                .map(host -> (host.user().isEmpty() ? "" : host.user() + "@") + host.name() + "=" + host.slots()
                        + (host.maxSlots() > 0 ? "/" + host.maxSlots() : ""))
                .collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a slots=2\\nb | a=2 b=0
            a:2\\nb : 1\\nA:2 | a=4 b=1
            a\\na\\na | a=3
            a\tSLOTS = 2 Max-Slots=4 // c\\n/* b\\n*/ c cpu_max=3 # d | a=2/4 c=3/3
            u@a\\nb user-name=v | u@a=0 v@b=0
            fe80::1 count=2\\n[::2]:3 | fe80::1=2 ::2=3
            w.a.example\\nw.b.example | w.a.example=0 w.b.example=0
            localhost\\nhere | localhost=2
            n[08-10]:2\\n^n09 | n08=2 n10=2
            """)
    void hostfilesInEitherDialect(String text, String hosts) {
        assertThat(describe(pool(new HostWish(file(text), List.of())))).isEqualTo(hosts);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a\\nb slots=two | f:2 | 'two'
            a slots=0 | f:1 | '0'
            a slot=2 | f:1 | 'slot=2'
            a 2 | f:1 | '2'
            a\\na slots=2 | f:2 | already listed at f:1
            a slots=3 max_slots=2 | f:1 | below
            a:2 slots=2 | f:1 | both
            a:2:3 | f:1 | 'a:2:3'
            -oProxyCommand=x | f:1 | not a host name
            -u@a | f:1 | not a user name
            n[1-9999999999] | f:1 | limit
            \\n/* a | f:2 | never closed
            """)
    void badLinesAreNamed(String text, String where, String word) {
        assertThatThrownBy(() -> file(text))
                .isInstanceOf(ProblemException.class)
                .hasMessageContainingAll(where, word);
    }

    @Test
    void mentionsAddUpAcrossProgramsAndAFileCountsOnce() {
        assertThat(describe(pool(
                        new HostWish(List.of(), HostSyntax.parseOption("a,b")),
                        new HostWish(List.of(), HostSyntax.parseOption("a:2,a")))))
                .isEqualTo("a=4 b=1");
        var shared = new HostWish(file("a:2"), List.of());
        assertThat(describe(pool(shared, shared))).isEqualTo("a=2");
        assertThat(describe(pool(HostWish.ANY))).isEqualTo("here=0");
    }

    private static Map<Integer, Integer> filter(String option) {
        var slots = new LinkedHashMap<String, Integer>();
        List.of("a", "b.site", "c", "d").forEach(name -> slots.put(name, 4));
        return new HostFilter(HostPool.of(new Allocation(slots, 1), name -> false), node -> node == 0)
                .apply(new HostWish(List.of(), HostSyntax.parseOption(option)));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "c,A|{2=all, 0=all}",
                "a:2,c,c|{0=2, 2=2}",
                "b,c.site|{1=all, 2=all}",
                "^a,^d|{1=all, 2=all}",
                "+n3|{3=all}",
                "+e:1,b|{2=all, 1=all}",
                "+e|{1=all, 2=all, 3=all}"
            })
    void listsFilterAnAllocation(String option, String kept) {
        assertThat(filter(option).toString().replace("" + HostFilter.ALL_SLOTS, "all"))
                .isEqualTo(kept);
    }

    @ParameterizedTest
    @ValueSource(strings = {"z", "+n4", "+e:4", "b.elsewhere"})
    void aFilterCannotAddNodes(String option) {
        assertThatThrownBy(() -> filter(option))
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining(option);
    }

    @Property(seed = "1", tries = 3000)
    void anyTextIsReadOrRefusedAsAProblem(@ForAll @Size(max = 9) List<@IntRange(max = 21) Integer> picks) {
        String[] pieces = {
            "a",
            "b",
            " ",
            "\n",
            ":",
            "2",
            "=",
            "slots",
            "max_slots=1",
            "@",
            "^",
            "+n",
            "+e",
            "[",
            "]",
            "-",
            ",",
            "/*",
            "rank ",
            "slot=",
            "S",
            "*"
        };
        String text = picks.stream().map(pick -> pieces[pick]).collect(Collectors.joining());
        for (Runnable read : List.<Runnable>of(
                () -> filter(text),
                () -> RankFile.parse(("rank 0=a " + text).lines().toList(), "f"),
                () -> {
                    var wish = new HostWish(file(text), List.of());
                    new HostFilter(pool(wish), node -> false).apply(wish);
                })) {
            assertThat(org.assertj.core.api.Assertions.catchThrowable(read::run))
                    .as(text)
                    .matches(error -> error == null || error instanceof ProblemException);
        }
    }

    private static HostPool.Addition add(HostPool pool, String option) {
        return pool.with(new HostWish(List.of(), HostSyntax.parseOption(option)), pool);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            c:4,d       | a=2 here=3 c=4 d=1 | [2, 3]
            A,localhost | a=2 here=3         | [0, 1]
            c,a:1       | a=1 here=3 c=1     | [2, 0]
            """)
    void addedHostsComeLastAndKnownOnesKeepTheirSlotsUnlessCounted(String option, String hosts, String nodes) {
        HostPool before = pool(new HostWish(file("a:2\\nhere:3"), List.of()));
        assertThat(describe(add(before, option).pool())).isEqualTo(hosts);
        assertThat(add(before, option).nodes()).hasToString(nodes);
        assertThat(describe(before)).isEqualTo("a=2 here=3");
    }

    @ParameterizedTest
    @CsvSource({"b, cannot add b", "a:3, cannot give a 3 slots", "+n0, cannot add +n0"})
    void nothingIsAddedBeyondAnAllocation(String option, String message) {
        assertThatThrownBy(() -> add(HostPool.of(new Allocation(Map.of("a", 2), 1), name -> false), option))
                .hasMessageContaining(message);
    }
}
