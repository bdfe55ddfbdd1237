package io.orrery.selector.variables;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.base.Problem;
import io.orrery.mca.Origin;
import java.io.StringReader;
import java.util.Map;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParameterFileTest {
    private static ParameterFile parse(String text, boolean tune) {
        return ParameterFile.parse(new StringReader(text), "f", Origin.Source.FILE, false, tune);
    }

    private static Map<String, String> values(ParameterFile file) {
        return file.layer().assignments().values().stream()
                .collect(Collectors.toMap(Assignment::name, Assignment::text));
    }

    @Test
    void valuesAreLiteral() {
        ParameterFile file = parse("""
                # comment
                // comment
                /* a = 1
                   b = 2 */ x = "a" # c
                path=C:\\new,${user.home}\\
                include = other.conf
                empty =
                twice = 1
                twice = 2
                """, false);
        assertThat(values(file))
                .isEqualTo(Map.of("x", "\"a\" # c", "path", "C:\\new,${user.home}\\", "empty", "", "twice", "2"));
        assertThat(file.layer().assignments().get("twice").origin().label()).isEqualTo("file (f:9)");
        assertThat(file.badLines()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tcp # fast",
                "tcp#fast",
                "tcp // fast",
                "tcp /* fast */",
                "\"tcp\"",
                "'tcp'",
                "\u201Ctcp\u201D",
                "\u2018tcp\u2019",
                "tcp;",
                "= tcp",
                "tcp,\\",
                "$BTL",
                "tcp\u200B",
                "\u2013x"
            })
    void aDoubtfulValueIsKeptAndGetsAWarningWithItsLine(String value) {
        ParameterFile file = parse("# note\nbtl = " + value, false);

        assertThat(values(file)).isEqualTo(Map.of("btl", value));
        assertThat(file.warnings()).singleElement().asString().startsWith("f:2: btl is set to '" + value + "': ");
    }

    @Test
    void ordinaryValuesGetNoWarning() {
        assertThat(parse("""
         url = http://x/y
         agent = ssh -o "A b" : rsh
         mca_base_env_list = A=1;B;
         path = ~/données/*
         -mca b "x y" -x V='1' # note
         """, true).warnings()).isEmpty();
    }

    @Test
    void badLinesAreNamedAndTheRestApplies() {
        ParameterFile file = parse("a: 1\nb = 2\n-x V\n/* open", false);
        assertThat(file.badLines())
                .extracting(Problem::what)
                .containsExactly(
                        "bad line in parameter file f:1",
                        "bad line in parameter file f:3",
                        "bad line in parameter file f:4");
        assertThat(values(file)).isEqualTo(Map.of("b", "2"));
    }

    @Test
    void tuneFilesTakeSeveralOptionsToALine() {
        ParameterFile file = parse("-mca a 1 --mca b \"x y\" -x V=1 --x W # note\nc = 3\n-x E= ", true);
        assertThat(values(file)).isEqualTo(Map.of("a", "1", "b", "x y", "c", "3"));
        assertThat(file.exports()).containsExactly("V=1", "W", "E=");
    }

    @Property(seed = "1", tries = 300)
    void anyValueIsReadBack(
            @ForAll @AlphaChars @StringLength(min = 1, max = 9) String name,
            @ForAll @net.jqwik.api.constraints.CharRange(from = ' ', to = '~') String value) {
        assertThat(values(parse("\t" + name + " \t= " + value, false))).isEqualTo(Map.of(name, value.strip()));
    }
}
