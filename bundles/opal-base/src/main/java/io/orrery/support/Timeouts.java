package io.orrery.support;

import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.time.Duration;

/** How long daemons wait for each other. */
public final class Timeouts {
    public static final Variable<Integer> HEARTBEAT_SECONDS = Variable.of(
                    "orte_heartbeat_timeout",
                    ValueType.intBetween(1, 1_000_000),
                    30,
                    "Seconds of silence after which a daemon is lost. Starting one may take twice as long, and at least 10")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);

    private static final int LEAST_LAUNCH_SECONDS = 10;

    private Timeouts() {}

    public static Duration heartbeat(Settings settings) {
        return Duration.ofSeconds(settings.get(HEARTBEAT_SECONDS));
    }

    /** Returns how long a launch may go without any daemon reporting. */
    public static Duration launch(Settings settings) {
        return Duration.ofSeconds(Math.max(LEAST_LAUNCH_SECONDS, 2L * settings.get(HEARTBEAT_SECONDS)));
    }
}
