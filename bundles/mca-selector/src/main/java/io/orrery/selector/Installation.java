package io.orrery.selector;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.VariableNames;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.osgi.framework.BundleContext;

/** The distribution whose {@code site/} and {@code etc/} apply. The launcher knows its own, and an OSGi host may name one. */
final class Installation {
    /** The PID under which Configuration Admin has {@link #KEY}. */
    static final String PID = "io.orrery";

    private static final String KEY = "home";
    private static final String PROPERTY = "orrery.home";
    private static final Variable<String> PREFIX = Variable.string(VariableNames.ORTE_PREFIX, "");

    private final String named;
    private final String namedBy;
    private volatile boolean found;

    Installation(BundleContext context, Map<String, Object> configuration) {
        Object configured = configuration.get(KEY);
        named = String.valueOf(
                configured != null ? configured : Objects.requireNonNullElse(context.getProperty(PROPERTY), ""));
        namedBy = configured != null ? KEY + " in the configuration " + PID : "the property " + PROPERTY;
    }

    /** @throws ProblemException if one is named and is not there, since jobs would then escape the site's rules */
    Optional<Path> directory() {
        if (named.isEmpty()) {
            return Optional.empty();
        }
        Path home = RawText.resolve(Path.of("").toAbsolutePath(), named);
        if (!found && !isOne(home)) {
            throw new ProblemException(
                    "there is no installation of Orrery in " + named,
                    namedBy + " names it, but it has no bin/orrery",
                    "name the directory of the unpacked distribution");
        }
        found = true;
        return Optional.of(home);
    }

    /** Returns the installation that the other nodes are to use, if this machine has it too. */
    static Optional<Path> ofOtherNodes(Settings settings) {
        String prefix = settings.get(PREFIX);
        return prefix.isEmpty()
                ? Optional.empty()
                : Optional.of(RawText.resolve(settings.directory(), prefix)).filter(Installation::isOne);
    }

    private static boolean isOne(Path home) {
        return Files.exists(home.resolve("bin/orrery"));
    }
}
