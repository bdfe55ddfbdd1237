package io.orrery.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReasonsTest {
    @Test
    void aBugShowsItsClassAndAFailedReadDoesNot() {
        assertThat(Reasons.of(new IllegalStateException("x"))).isEqualTo("java.lang.IllegalStateException: x");
        assertThat(Reasons.of(new IOException("disk full"))).isEqualTo("disk full");
    }

    @Test
    void aLinkErrorOfAnyLengthHasAReason() {
        assertThat(Stream.of("Unable to load\nno such file\nmore", "one line", "")
                        .map(UnsatisfiedLinkError::new)
                        .map(Reasons::ofLinking))
                .containsExactly("no such file", "one line", "");
    }
}
