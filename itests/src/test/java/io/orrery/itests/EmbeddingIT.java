package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.Output;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.benchmarks.Soak;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The API, in a plain program. */
class EmbeddingIT extends ShellTest {
    private static JobSpec.Builder shell(int ranks, String script) {
        return JobSpec.builder()
                .program(Program.of("sh", "-c", script).withRanks(ranks))
                .parameter("rmaps_base_oversubscribe", "1");
    }

    @Test
    void eachRankHasItsStreamsAndItsEndingWhateverTheListenersDo() throws Exception {
        var streams = new ConcurrentHashMap<String, ByteArrayOutputStream>();
        var events = new LinkedBlockingQueue<JobEvent>();
        try (EmbeddedOrrery orrery = Standalone.start()) {
            Job job = orrery.run(shell(2, "echo out$PMI_RANK; printf err >&2; exit $((PMI_RANK * 4))")
                    .parameter("orte_abort_on_non_zero_status", "0")
                    .output(new Output.PerRank((rank, channel) ->
                            streams.computeIfAbsent(rank + " " + channel, first -> new ByteArrayOutputStream())))
                    .listener(event -> {
                        events.add(event);
                        throw new IllegalStateException("a listener's bug");
                    })
                    .build());
            JobResult result = job.result().join();
            assertThat(result.status()).isEqualTo(4);
            assertThat(result.ranks())
                    .extracting(JobResult.RankEnding::exitCode)
                    .containsExactly(0, 4);
            assertThat(streams.get("1 STDOUT")).hasToString("out1\n");
            assertThat(streams.get("0 STDERR")).hasToString("err");
            await("the last event", () -> events.contains(new JobEvent.Ended(result)));
            assertThat(events).first().isInstanceOf(JobEvent.Accepted.class);
            assertThat(events).filteredOn(JobEvent.RankEnded.class::isInstance).hasSize(2);
        }
    }

    @Test
    void twoRuntimesShareAProgramAndJobsAreFoundAgainById() throws Exception {
        try (EmbeddedOrrery lasting = Standalone.start()) {
            int id = lasting.start(DvmSpec.on(Hosts.of("localhost:2")).withName("kept"))
                    .submit(shell(1, SLEEP).directory(directory).build())
                    .id();
            Job doomed;
            try (EmbeddedOrrery brief = Standalone.start()) {
                doomed = brief.run(
                        shell(1, ": >runs; sleep 100").directory(directory).build());
                await("it runs", () -> Files.exists(directory.resolve("runs")));
                assertThat(brief.find("kept")).isEmpty();
            }
            assertThat(doomed.result().getNow(null).status()).isEqualTo(143);
            rankPids(1);
            Job again = lasting.find("kept").orElseThrow().attach(id).orElseThrow();
            again.signal(0, 10);
            assertThat(again.result().join().ranks())
                    .extracting(JobResult.RankEnding::signal)
                    .containsExactly(10);
        }
    }

    /** A submit spends most of its time waiting for the disk, so the stop nearly always finds some there. */
    @Test
    void aJobThatIsRefusedByAStoppingMachineIsNotInItsJournal() throws Exception {
        DvmSpec machine = DvmSpec.on(Hosts.of("localhost:1")).withJournal(directory.resolve("journal"));
        JobSpec held = shell(1, "true").held(true).build();
        Set<Integer> accepted = ConcurrentHashMap.newKeySet();
        try (EmbeddedOrrery orrery = Standalone.start()) {
            for (int life = 0; life < 5; life++) {
                Dvm dvm = orrery.start(machine);
                int before = accepted.size();
                List<Thread> submitters = Stream.generate(() -> new Thread(() -> {
                            try {
                                while (true) {
                                    accepted.add(dvm.submit(held).id());
                                }
                            } catch (ProblemException stopped) {
                                // This one must not be resumed.
                            }
                        }))
                        .limit(8)
                        .toList();
                submitters.forEach(Thread::start);
                await("some are accepted", () -> accepted.size() > before + 8);
                dvm.stop();
                for (Thread submitter : submitters) {
                    submitter.join();
                }
            }

            try (Dvm resumed = orrery.start(machine)) {
                assertThat(resumed.jobs()).extracting(JobStatus::id).containsExactlyInAnyOrderElementsOf(accepted);
            }
        }
    }

    @Test
    void manyThreadsSubmitAtOnce() {
        try (EmbeddedOrrery orrery = Standalone.start();
                Dvm dvm = orrery.start(DvmSpec.on(Hosts.of("localhost:3")))) {
            List<CompletableFuture<JobResult>> results = IntStream.range(0, 100)
                    .mapToObj(code -> CompletableFuture.supplyAsync(
                                    () -> dvm.submit(shell(1, "exit " + code).build()),
                                    task -> new Thread(task).start())
                            .thenCompose(Job::result))
                    .toList();
            assertThat(results)
                    .map(result -> result.join().status())
                    .isEqualTo(IntStream.range(0, 100).boxed().toList());
        }
    }

    @Test
    void aShortSoakHasNoWrongResultAndStaysFlat() throws Exception {
        Mpi.MPICH_4.build(this, "world.c");
        sh("mv app other").ok();
        Mpi.OPEN_MPI_4.build(this, "world.c");
        List<long[]> samples = sh(JavaRanks.java(Soak.class) + "4000 ./app ./other")
                .ok()
                .lines()
                .map(line ->
                        Stream.of(line.split(" ")).mapToLong(Long::parseLong).toArray())
                .toList();
        long[] early = samples.get(2);
        long[] last = samples.get(9);
        assertThat(last[1]).as("threads").isLessThanOrEqualTo(early[1] + 8);
        assertThat(last[2]).as("descriptors").isLessThanOrEqualTo(early[2] + 2);
        assertThat(last[3]).as("files").isEqualTo(early[3]);
        // Five jobs in twelve fail, and the DVM remembers each of those in under 1 KiB.
        long rememberedFailures = (last[0] - early[0]) * 5 / 12;
        assertThat(last[4]).as("KiB of heap").isLessThan(early[4] + rememberedFailures + 500);
    }
}
