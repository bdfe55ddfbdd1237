package io.orrery.support;

import io.orrery.base.RawText;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.nio.file.Files;
import java.nio.file.Path;

/** Chooses a directory that the other nodes of a batch job can read. */
public final class SharedDirectories {
    /** Ends the description of each variable that names such a directory. */
    public static final String DEFAULT = "Default: the working directory, or HOME if that is read-only or under TMPDIR";

    private SharedDirectories() {}

    /** Returns the variable's directory if it names one. A scheduler makes TMPDIR on each node's own disk. */
    public static Path choose(Settings settings, Variable<String> variable) {
        Path working = settings.directory();
        String scratch = settings.environment().getOrDefault("TMPDIR", "");
        boolean suits = Files.isWritable(working)
                && (scratch.isEmpty() || !working.startsWith(RawText.resolve(working, scratch)));
        String named = settings.get(variable);
        return RawText.resolve(
                working, named.isEmpty() && !suits ? settings.environment().getOrDefault("HOME", "") : named);
    }
}
