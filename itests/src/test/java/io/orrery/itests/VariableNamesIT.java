package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.support.VariableNames;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** An option that set an undeclared variable would do nothing, and say nothing. */
class VariableNamesIT extends ShellTest {
    @Test
    void eachNameIsDeclaredByABundle() throws Exception {
        List<String> declared = sh("orrery info --all --internal --json")
                .json()
                .get("variables")
                .findValuesAsText("name");
        assertThat(VariableNames.class.getFields()).isNotEmpty();
        for (Field constant : VariableNames.class.getFields()) {
            assertThat(constant.get(null))
                    .isEqualTo(constant.getName().toLowerCase(Locale.ROOT))
                    .isIn(declared);
        }
    }
}
