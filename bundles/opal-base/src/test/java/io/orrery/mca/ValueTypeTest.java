package io.orrery.mca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValueTypeTest {
    @ParameterizedTest
    @CsvSource({"2k,2048", "1Mb,1048576", "0x10,16", "010,8", "-1,-1", "+7,7", "'',0", "0,0", "1G,1073741824"})
    void readsIntegers(String text, int value) {
        assertThat(ValueType.INT.parse(text)).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"12x", "abc", "3g", "08", "0x", "-", "k", "1.5", "2147483648", "٣"})
    void refusesOtherIntegers(String text) {
        assertThatThrownBy(() -> ValueType.INT.parse(text)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void unsignedTypesUseAllTheirBits() {
        assertThat(ValueType.UNSIGNED_INT.parse("3g")).isEqualTo(3L << 30);
        assertThat(ValueType.SIZE_T.format(ValueType.SIZE_T.parse("0xffffffffffffffff")))
                .isEqualTo("18446744073709551615");
        assertThatThrownBy(() -> ValueType.UNSIGNED_LONG.parse("-1")).isInstanceOf(IllegalArgumentException.class);
    }

    @ParameterizedTest
    @CsvSource({
        "true,true",
        "t,true",
        "enabled,true",
        "' yes',true",
        "y,true",
        "-3,true",
        "f,false",
        "disabled,false",
        "no,false",
        "0,false",
        "'',false"
    })
    void readsTruthValues(String text, boolean value) {
        assertThat(ValueType.BOOL.parse(text)).isEqualTo(value);
    }

    @Test
    void enumerationsTakeListedNamesAndNumbers() {
        ValueType<Integer> type = ValueType.enumerated(Map.of(1, "low", 5, "high"));
        assertThat(type.parse("HIGH")).isEqualTo(5);
        assertThat(type.format(type.parse("1"))).isEqualTo("low");
        assertThatThrownBy(() -> type.parse("2")).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void realsAreWrittenAsInC() {
        assertThat(List.of("1e-3", "0x1.8", "INF").stream().map(ValueType.DOUBLE::parse))
                .containsExactly(0.001, 1.5, Double.POSITIVE_INFINITY);
        assertThatThrownBy(() -> ValueType.DOUBLE.parse("1f")).isInstanceOf(IllegalArgumentException.class);
    }

    @Property(seed = "1")
    void everyIntRoundTrips(@ForAll int value) {
        assertThat(ValueType.INT.parse(ValueType.INT.format(value))).isEqualTo(value);
    }
}
