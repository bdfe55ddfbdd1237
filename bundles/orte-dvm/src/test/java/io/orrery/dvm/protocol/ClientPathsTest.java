package io.orrery.dvm.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientPathsTest {
    @ParameterizedTest
    @CsvSource({
        "/dev/stdin, /proc/7/fd/0",
        "/dev/stderr, /proc/7/fd/2",
        "/dev/fd/63, /proc/7/fd/63",
        "/proc/self/fd/4, /proc/7/fd/4",
        "/dev/null, /dev/null",
        "/dev/stdout.log, /dev/stdout.log",
        "old/dev/fd/3, old/dev/fd/3"
    })
    void onlyNamesOfDescriptorsChange(String path, String translated) {
        assertThat(ClientPaths.of(7, path)).isEqualTo(translated);
    }
}
