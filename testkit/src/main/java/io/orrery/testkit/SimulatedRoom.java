package io.orrery.testkit;

import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.queue.Line;
import io.orrery.queue.Room;
import io.orrery.queue.WaitingJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;

/** A virtual machine in memory: some slots, a clock, and jobs that run for a while. It asks a line which to start. */
final class SimulatedRoom implements Room {
    static final int SLOTS = 8;

    private record Running(int size, long end, OptionalLong deadline) {}

    private final Line line;
    private final Set<WaitingJob> waiting = new LinkedHashSet<>();
    private final List<Running> running = new ArrayList<>();
    private long now;
    private int lastId;

    SimulatedRoom(Line line) {
        this.line = line;
    }

    private final class Entry implements WaitingJob {
        final int id = ++lastId;
        final long arrival = now;
        final JobSpec spec;
        final int priority;
        final long seconds;

        Entry(JobSpec spec, int priority, long seconds) {
            this.spec = spec;
            this.priority = priority;
            this.seconds = seconds;
        }

        @Override
        public int id() {
            return id;
        }

        @Override
        public int priority() {
            return priority;
        }

        @Override
        public JobSpec spec() {
            return spec;
        }

        @Override
        public int size() {
            return spec.programs().get(0).ranks();
        }

        @Override
        public Optional<Duration> timeLimit() {
            return spec.timeout();
        }

        @Override
        public Duration waited() {
            return Duration.ofSeconds(now - arrival);
        }

        @Override
        public Object shape() {
            return size();
        }
    }

    /** Submits a job of any size. Half of them have a time limit. */
    void submit(Random random) {
        long seconds = random.nextLong(1, 600);
        JobSpec.Builder spec = JobSpec.builder().program(Program.of("true").withRanks(1 + random.nextInt(SLOTS)));
        if (random.nextBoolean()) {
            spec.timeout(Duration.ofSeconds(seconds + random.nextInt(600)));
        }
        var job = new Entry(spec.build(), random.nextInt(3) - 1, seconds);
        waiting.add(job);
        line.add(job);
        startWhatIsChosen();
    }

    /** Takes a waiting job out of line, if there is one, and returns it. */
    Optional<WaitingJob> withdraw(Random random) {
        Optional<WaitingJob> job =
                waiting.stream().skip(random.nextInt(waiting.size() + 1)).findFirst();
        job.ifPresent(this::takeOut);
        startWhatIsChosen();
        return job;
    }

    /** Puts back a job that was held. */
    void release(WaitingJob job) {
        waiting.add(job);
        line.add(job);
        startWhatIsChosen();
    }

    /** Lets time pass until a job ends. Returns false if none runs. */
    boolean endNext() {
        Optional<Running> first = running.stream().min(Comparator.comparingLong(Running::end));
        if (first.isPresent()) {
            now = first.get().end();
            running.remove(first.get());
            startWhatIsChosen();
        }
        return first.isPresent();
    }

    private void takeOut(WaitingJob job) {
        waiting.remove(job);
        line.remove(job);
    }

    private void startWhatIsChosen() {
        for (Optional<WaitingJob> next = line.next(this); next.isPresent(); next = line.next(this)) {
            WaitingJob job = next.get();
            Verdicts.require(
                    fits(job), "it chose a job of " + job.size() + " ranks for " + freeSlots() + " free slots");
            takeOut(job);
            running.add(new Running(
                    job.size(),
                    now + ((Entry) job).seconds,
                    job.timeLimit()
                            .map(limit -> OptionalLong.of(now + limit.toSeconds()))
                            .orElse(OptionalLong.empty())));
        }
        // Nothing would ever make the virtual machine ask again.
        Verdicts.require(
                waiting.isEmpty() || !running.isEmpty(), "it leaves " + waiting.size() + " waiting on an idle machine");
    }

    @Override
    public boolean fits(WaitingJob job) {
        return sizeOf(job) <= freeSlots();
    }

    @Override
    public Optional<Duration> longestWaitOf(WaitingJob job) {
        return LongStream.concat(LongStream.of(now), running.stream().flatMapToLong(held -> held.deadline().stream()))
                .sorted()
                .filter(time -> sizeOf(job) <= freeAt(time))
                .mapToObj(time -> Duration.ofSeconds(time - now))
                .findFirst();
    }

    @Override
    public boolean fitsBeside(WaitingJob job, WaitingJob other, Duration delay) {
        return fits(job) && sizeOf(job) + sizeOf(other) <= freeAt(now + delay.toSeconds());
    }

    @Override
    public int freeSlots() {
        return SLOTS - running.stream().mapToInt(Running::size).sum();
    }

    /** Returns how many slots are sure to be free then. */
    private int freeAt(long time) {
        return SLOTS
                - running.stream()
                        .filter(held -> held.deadline().orElse(Long.MAX_VALUE) > time)
                        .mapToInt(Running::size)
                        .sum();
    }

    private int sizeOf(WaitingJob job) {
        Verdicts.require(waiting.contains(job), "it still has job " + job.id() + ", which has left this line");
        return job.size();
    }
}
