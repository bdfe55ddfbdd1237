package io.orrery.support;

import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.util.Locale;

/** The launcher whose habits apply where launchers disagree. */
public enum Dialect {
    OPENMPI,
    HYDRA,
    PALS;

    public static final Variable<Dialect> VARIABLE = Variable.of(
                    "odls_base_dialect",
                    ValueType.parsedBy("openmpi, hydra or pals", Dialect::parse),
                    OPENMPI,
                    "Whose defaults for placement apply, and whose variables tell a rank who it is")
            .with(Variable.Flag.INTERNAL);

    public static Dialect parse(String word) {
        for (Dialect dialect : values()) {
            if (dialect.name().equalsIgnoreCase(word.strip())) {
                return dialect;
            }
        }
        throw new IllegalArgumentException("'" + word + "' is not one of openmpi, hydra and pals");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
