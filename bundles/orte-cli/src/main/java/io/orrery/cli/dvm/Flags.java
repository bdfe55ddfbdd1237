package io.orrery.cli.dvm;

import io.orrery.cli.Option;
import java.util.OptionalInt;

/** What the options of the DVM's small commands have said. */
final class Flags {
    static final Option<Flags> JSON = Option.of("--json", "Print JSON", (flags, words) -> flags.json = true);

    boolean json;
    boolean all;
    boolean why;
    boolean dryRun;
    OptionalInt rank = OptionalInt.empty();
    OptionalInt signal = OptionalInt.empty();
}
