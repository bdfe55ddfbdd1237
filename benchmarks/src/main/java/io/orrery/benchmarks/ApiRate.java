package io.orrery.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** For each number that it reads, runs so many one-rank jobs through the API, 8 at a time, and prints their time in ms. */
public final class ApiRate {
    private static final int AT_ONCE = 8;

    private ApiRate() {}

    public static void main(String[] arguments) throws IOException {
        JobSpec job = JobSpec.of(Program.of("true").withRanks(1));
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (EmbeddedOrrery orrery = Standalone.start();
                Dvm dvm = orrery.start(DvmSpec.on(Hosts.of("localhost:256")))) {
            for (String count = input.readLine(); count != null; count = input.readLine()) {
                System.out.println(millisOf(dvm, job, Integer.parseInt(count), AT_ONCE));
            }
        }
    }

    /** Returns the time that so many runs of the job take, or the word "failed". */
    static String millisOf(Dvm dvm, JobSpec job, int count, int atOnce) {
        long began = System.nanoTime();
        var room = new Semaphore(atOnce);
        var failures = new AtomicInteger();
        for (int left = count; left > 0; left--) {
            room.acquireUninterruptibly();
            var unused = dvm.submit(job).result().thenAccept(result -> {
                failures.addAndGet(result.succeeded() ? 0 : 1);
                room.release();
            });
        }
        room.acquireUninterruptibly(atOnce);
        return failures.get() == 0 ? Double.toString((System.nanoTime() - began) / 1e6) : "failed";
    }
}
