package io.orrery.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SignalsTest {
    @ParameterizedTest
    @CsvSource({"9,9", "64,64", "term,15", "SigUsr2,12", "IO,29", "SYS,31"})
    void readsNumbersAndNames(String word, int signal) {
        assertThat(Signals.parse(word)).isEqualTo(signal);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0", "65", "999", "-9", "SIG", "TER"})
    void refusesTheRest(String word) {
        assertThatThrownBy(() -> Signals.parse(word)).hasMessageContaining("'" + word + "'");
    }

    @Test
    void describesSignalsWithAndWithoutAName() {
        assertThat(Signals.describe(11)).isEqualTo("signal 11 (SIGSEGV, Segmentation fault)");
        assertThat(Signals.describe(40)).isEqualTo("signal 40");
    }
}
