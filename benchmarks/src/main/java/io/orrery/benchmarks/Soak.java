package io.orrery.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.api.Program;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * {@code Soak JOBS MPI-PROGRAM...} runs a seeded mix of jobs through one DVM, and checks each result. After each tenth it
 * prints the jobs so far, and the threads, descriptors, session files, heap (KiB) and resident memory (KiB).
 */
public final class Soak {
    private static final int AT_ONCE = 8;
    private static final int JOBS_PER_MPI_JOB = 250;
    private static final long HANG_SECONDS = 120;

    private final Dvm dvm;
    private final List<String> mpiPrograms;
    private final Random random = new Random(1);
    private final Semaphore room = new Semaphore(AT_ONCE);
    private final Queue<String> wrong = new ConcurrentLinkedQueue<>();

    private Soak(Dvm dvm, List<String> mpiPrograms) {
        this.dvm = dvm;
        this.mpiPrograms = mpiPrograms;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        int jobs = Integer.parseInt(arguments[0]);
        try (EmbeddedOrrery orrery = Standalone.start();
                Dvm dvm = orrery.start(DvmSpec.on(Hosts.of("localhost:12"))
                        .withParameter("orte_job_history_size", "100")
                        .withParameter("btl", "self,vader"))) {
            var soak = new Soak(dvm, List.of(arguments).subList(1, arguments.length));
            for (int job = 1; job <= jobs; job++) {
                soak.await(1);
                soak.submit(job);
                if (job % (jobs / 10) == 0) {
                    soak.await(AT_ONCE);
                    System.out.println(job + " " + resources());
                    soak.room.release(AT_ONCE);
                }
            }
        }
    }

    private void await(int permits) throws InterruptedException {
        if (!room.tryAcquire(permits, HANG_SECONDS, TimeUnit.SECONDS)) {
            wrong.add("a hang: "
                    + dvm.jobs().stream().filter(job -> job.result().isEmpty()).toList());
        }
        if (!wrong.isEmpty()) {
            throw new IllegalStateException(String.join("\n", wrong));
        }
    }

    private void submit(int number) {
        int size = 1 + random.nextInt(random.nextInt(10) == 0 ? 12 : 2);
        if (number % JOBS_PER_MPI_JOB == 1) {
            expect(
                    Program.of(mpiPrograms.get(number / JOBS_PER_MPI_JOB % mpiPrograms.size()))
                            .withRanks(2),
                    0,
                    "size 2 ranks 1 programs 0 local 2\n");
            return;
        }
        switch (random.nextInt(12)) {
            case 0 ->
                expect(
                        Program.of("sh", "-c", "[ $PMI_RANK = 0 ] && exit 3; exec sleep 100")
                                .withRanks(size),
                        3,
                        "");
            case 1 -> expect(Program.of("sh", "-c", "kill -9 $$").withRanks(size), 137, "");
            case 2 -> expect(Program.of("./absent").withRanks(size), 127, "");
            case 3, 4 -> {
                Job job = expect(Program.of("sleep", "100").withRanks(size), 143, "");
                // It may still be queued, be starting, or run.
                LockSupport.parkNanos(random.nextInt(2_000_000));
                job.cancel();
            }
            default -> expect(Program.of("echo", "" + number).withRanks(size), 0, (number + "\n").repeat(size));
        }
    }

    private Job expect(Program program, int status, String output) {
        var out = new ByteArrayOutputStream();
        Job job = dvm.submit(JobSpec.builder()
                .program(program)
                .output(new Output.Merged(out, out, false))
                .build());
        var unused = job.result().thenAccept(result -> {
            if (result.status() != status || !out.toString(UTF_8).equals(output)) {
                wrong.add(program.command() + " printed '" + out.toString(UTF_8) + "' and gave " + result);
            }
            room.release();
        });
        return job;
    }

    private static String resources() throws IOException {
        System.gc();
        long files = 0;
        for (String root : List.of(System.getenv().getOrDefault("TMPDIR", "/tmp"), "/dev/shm")) {
            for (File own : requireNonNull(new File(root)
                    .listFiles((parent, name) ->
                            name.matches("orrery-.*-" + ProcessHandle.current().pid() + "-.*")))) {
                try (Stream<Path> tree = Files.walk(own.toPath())) {
                    files += tree.count();
                }
            }
        }
        return status("Threads") + " " + requireNonNull(new File("/proc/self/fd").list()).length + " " + files + " "
                + ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024 + " " + status("VmRSS");
    }

    private static String status(String field) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith(field + ":"))
                .findAny()
                .orElseThrow()
                .replaceAll("\\D", "");
    }
}
