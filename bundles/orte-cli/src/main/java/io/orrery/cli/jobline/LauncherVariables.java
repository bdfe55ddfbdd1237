package io.orrery.cli.jobline;

import io.orrery.base.ProblemException;
import io.orrery.command.Invocation;
import io.orrery.support.Dialect;
import java.util.Optional;
import java.util.function.Function;

/** Reads the environment variables that stand for a launcher's options. */
public final class LauncherVariables {
    private LauncherVariables() {}

    public static Dialect dialectOf(Invocation invocation) {
        if (invocation.command().equals("run")) {
            return Dialect.OPENMPI;
        }
        return read(invocation, "ORRERY_DIALECT", Dialect::parse)
                .orElse(invocation.command().equals("mpiexec") ? Dialect.HYDRA : Dialect.OPENMPI);
    }

    /** Returns nothing for one that is unset or blank. */
    public static <T> Optional<T> read(Invocation invocation, String variable, Function<String, T> parser) {
        try {
            return Optional.of(
                            invocation.environment().getOrDefault(variable, "").strip())
                    .filter(value -> !value.isEmpty())
                    .map(parser);
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    "invalid value for " + variable, String.valueOf(e.getMessage()), "correct it, or unset it");
        }
    }
}
