package io.orrery.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ByteSizeTest {
    @ParameterizedTest
    @CsvSource({
        "0, 0, 0, 0 B",
        "1000B, 1000, 1000B, 1000 B",
        "512M, 536870912, 512M, 512 MiB",
        "2g, 2147483648, 2G, 2 GiB",
        "2 GB, 2147483648, 2G, 2 GiB",
        "1.5GiB, 1610612736, 1536M, 1.5 GiB",
        "0.1K, 103, 103B, 103 B",
        "2047M, 2146435072, 2047M, 1.99 GiB",
        "4096P, 4611686018427387904, 4096P, 4096 PiB"
    })
    void isReadAndWritten(String text, long bytes, String exact, String forPeople) {
        assertThat(ByteSize.parse(text))
                .isEqualTo(new ByteSize(bytes))
                .isEqualTo(ByteSize.parse(exact))
                .hasToString(exact);
        assertThat(ByteSize.describe(bytes)).isEqualTo(forPeople);
    }

    @ParameterizedTest
    @CsvSource({
        "512, as in 512M",
        "-1G, not a number",
        "G, not a number",
        "1e3M, not a number",
        "2X, not a number",
        "8192P, too large"
    })
    void anythingElseIsRefused(String text, String reason) {
        assertThatThrownBy(() -> ByteSize.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(reason);
    }
}
