package io.orrery.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.api.Dvm;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.base.Problem;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A job that has run to its end, with what its ranks printed and how long its phases took. */
final class TrialJob {
    private static final int MOST_BYTES_PER_RANK = 1 << 16;
    private static final int QUOTED_LINES = 6;

    private final Map<Integer, ByteArrayOutputStream> out = new ConcurrentHashMap<>();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    /** When the last event of each kind came, in {@link System#nanoTime}. */
    private final Map<Class<?>, Long> lastSeen = new ConcurrentHashMap<>();

    private final long began = System.nanoTime();
    private final JobResult result;

    /** Waits for the job. */
    TrialJob(Dvm dvm, JobSpec.Builder spec, Consumer<String> warnings) {
        var ended = new CompletableFuture<JobResult>();
        dvm.submit(spec.output(new Output.Raw(this::keep))
                .listener(event -> {
                    lastSeen.put(event.getClass(), System.nanoTime());
                    if (event instanceof JobEvent.Warning warning) {
                        warnings.accept(warning.message());
                    } else if (event instanceof JobEvent.Ended last) {
                        ended.complete(last.result());
                    }
                })
                .build());
        result = ended.join();
    }

    private void keep(int rank, Output.Channel channel, byte[] bytes) {
        ByteArrayOutputStream kept = channel == Output.Channel.STDERR
                ? err
                : out.computeIfAbsent(rank, first -> new ByteArrayOutputStream());
        if (kept.size() < MOST_BYTES_PER_RANK) {
            kept.writeBytes(bytes);
        }
    }

    boolean succeeded() {
        return result.succeeded();
    }

    int size() {
        return result.ranks().size();
    }

    Optional<Problem> failure(String phase) {
        String said = err.toString(UTF_8).lines().limit(QUOTED_LINES).collect(Collectors.joining("\n"));
        return result.failure()
                .map(problem -> new Problem(
                        "the step '" + phase + "' failed: " + problem.what(),
                        (problem.cause() + "\n" + said).strip(),
                        problem.remedy()));
    }

    /** For a job of one rank on each node. */
    Map<String, String> outputByHost() {
        var texts = new HashMap<String, String>();
        for (JobResult.RankEnding rank : result.ranks()) {
            texts.put(
                    rank.host(),
                    out.getOrDefault(rank.rank(), new ByteArrayOutputStream()).toString(UTF_8));
        }
        return texts;
    }

    /** Returns the phases that the job has reached, as parts of the step that ran it. */
    List<Findings.Timing> timings() {
        var timings = new ArrayList<Findings.Timing>();
        long from = began;
        for (Map.Entry<String, Class<?>> phase : List.<Map.Entry<String, Class<?>>>of(
                Map.entry("place", JobEvent.Placed.class),
                Map.entry("start the ranks", JobEvent.RankStarted.class),
                Map.entry("run", JobEvent.RankEnded.class),
                Map.entry("clean up", JobEvent.Ended.class))) {
            Long until = lastSeen.get(phase.getValue());
            if (until != null) {
                timings.add(new Findings.Timing("launch: " + phase.getKey(), Duration.ofNanos(until - from)));
                from = until;
            }
        }
        return timings;
    }
}
