package io.orrery.dvm.commands;

import io.orrery.cli.options.Option;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** What the options of the DVM's small commands have said. */
final class Flags {
    static final Option<Flags> JSON = Option.of("--json", "Print JSON", (flags, words) -> flags.json = true);

    boolean json;
    boolean all;
    JobView view = JobView.RANKS;
    boolean failed;
    boolean follow;
    long since;
    OptionalInt task = OptionalInt.empty();
    Optional<String> name = Optional.empty();
    final Map<String, String> labels = new HashMap<>();
    OptionalInt rank = OptionalInt.empty();
    OptionalInt signal = OptionalInt.empty();
}
