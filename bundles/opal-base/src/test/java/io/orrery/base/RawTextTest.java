package io.orrery.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HexFormat;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RawTextTest {
    @Test
    void aMessageShowsWhatCannotBeSeenByItsCode() {
        assertThat(new Problem("no app\r", "'a\u200Bb\u00A0\033'\r\n\tnaïve 日本 \uD83D\uDE00 \uDCFF", "").render())
                .startsWith("orrery: error: no app<U+000D>\n  cause: 'a<U+200B>b<U+00A0><U+001B>'\r\n")
                .endsWith("\tnaïve 日本 \uD83D\uDE00 \uDCFF\n");
    }

    @Property(seed = "1")
    void anyBytesRoundTrip(@ForAll byte[] bytes) {
        assertThat(RawText.encode(RawText.decode(bytes))).isEqualTo(bytes);
    }

    @Test
    void textBesideStrayBytesStaysReadable() {
        byte[] bytes = RawText.encode("ż\uDCE9\uD83D\uDC80\uFFFD");
        assertThat(HexFormat.of().formatHex(bytes)).isEqualTo("c5bce9f09f9280efbfbd");
        assertThat(RawText.decode(bytes)).isEqualTo("ż\uDCE9\uD83D\uDC80\uFFFD");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "żółć + 100%", "caf\uDCE9", "a?b#c"})
    void pathsKeepTheirBytes(String name) {
        assertThat(RawText.of(RawText.resolve(Path.of("/no/where"), name))).isEqualTo("/no/where/" + name);
        assertThat(RawText.of(RawText.resolve(Path.of("/"), name))).isEqualTo("/" + name);
    }
}
