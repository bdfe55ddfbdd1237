package io.orrery.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.JobSpec;
import io.orrery.api.PlacementSpec;
import io.orrery.api.Program;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;

/**
 * {@code BackfillRate WAITING} fills a DVM's queue with so many jobs that cannot start. For each number that it then reads, it runs so many short jobs past them, 4 at
 * a time, and prints their time in ms.
 */
public final class BackfillRate {
    private static final int SLOTS = 8;
    private static final int AT_ONCE = 4;

    private BackfillRate() {}

    public static void main(String[] arguments) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (EmbeddedOrrery orrery = Standalone.start();
                Dvm dvm =
                        orrery.start(DvmSpec.on(Hosts.of("localhost:" + SLOTS)).withParameter("queue", "backfill"))) {
            dvm.submit(job(1, Duration.ofHours(1), "sleep", "3600"));
            dvm.submit(job(SLOTS, Duration.ofHours(1), "true"));
            // Each would fit now, and would delay the second job.
            for (int waiting = Integer.parseInt(arguments[0]); waiting > 0; waiting--) {
                dvm.submit(job(1 + waiting % AT_ONCE, Duration.ofHours(2).plusSeconds(waiting), "true"));
            }
            JobSpec brief = job(1, Duration.ofMinutes(1), "true");
            for (String count = input.readLine(); count != null; count = input.readLine()) {
                System.out.println(ApiRate.millisOf(dvm, brief, Integer.parseInt(count), AT_ONCE));
            }
        }
    }

    private static JobSpec job(int ranks, Duration limit, String... command) {
        return JobSpec.builder()
                .program(Program.of(command).withRanks(ranks))
                .placement(PlacementSpec.byDefault().withoutBinding())
                .timeout(limit)
                .build();
    }
}
