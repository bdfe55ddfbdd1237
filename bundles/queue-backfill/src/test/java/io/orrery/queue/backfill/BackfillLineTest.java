package io.orrery.queue.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.queue.Line;
import io.orrery.queue.Room;
import io.orrery.queue.WaitingJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BackfillLineTest {
    private static final int SLOTS = 8;
    private static final int PATIENCE = 50;

    private final Line line = new BackfillLine(Duration.ofSeconds(PATIENCE), 100);
    private final List<Job> running = new ArrayList<>();
    private final Machine machine = new Machine();
    private int now;
    private int lastId;
    private int questions;

    /** Times are in seconds. A limit of 0 is unknown. */
    private final class Job implements WaitingJob {
        final int id = ++lastId;
        final int since = now;
        final int size;
        final int limit;
        int started = -1;

        Job(int size, int limit) {
            this.size = size;
            this.limit = limit;
            line.add(this);
        }

        long end() {
            return limit == 0 ? Integer.MAX_VALUE : (started < 0 ? now : started) + limit;
        }

        @Override
        public int id() {
            return id;
        }

        @Override
        public int priority() {
            return 0;
        }

        @Override
        public JobSpec spec() {
            return JobSpec.of(Program.of("app").withRanks(size));
        }

        @Override
        public int size() {
            return size;
        }

        @Override
        public Optional<Duration> timeLimit() {
            return limit == 0 ? Optional.empty() : Optional.of(Duration.ofSeconds(limit));
        }

        @Override
        public Duration waited() {
            return Duration.ofSeconds(now - since);
        }

        @Override
        public Object shape() {
            return size;
        }
    }

    /** One node, of which only the slots count. */
    private final class Machine implements Room {
        int freeAt(long time) {
            return SLOTS
                    - running.stream()
                            .filter(job -> job.end() > time)
                            .mapToInt(Job::size)
                            .sum();
        }

        @Override
        public boolean fits(WaitingJob job) {
            questions++;
            return job.size() <= freeSlots();
        }

        @Override
        public Optional<Duration> longestWaitOf(WaitingJob job) {
            return running.stream()
                    .map(Job::end)
                    .filter(end -> end < Integer.MAX_VALUE && freeAt(end) >= job.size())
                    .min(Long::compare)
                    .map(end -> Duration.ofSeconds(end - now));
        }

        @Override
        public boolean fitsBeside(WaitingJob job, WaitingJob other, Duration delay) {
            long then = now + delay.toSeconds();
            return fits(job) && other.size() <= freeAt(then) - (((Job) job).end() > then ? job.size() : 0);
        }

        @Override
        public int freeSlots() {
            return freeAt(now);
        }
    }

    private List<Job> advance() {
        var started = new ArrayList<Job>();
        for (Optional<WaitingJob> next = line.next(machine); next.isPresent(); next = line.next(machine)) {
            var job = (Job) next.get();
            assertThat(job.size).isLessThanOrEqualTo(machine.freeSlots());
            line.remove(job);
            job.started = now;
            running.add(job);
            started.add(job);
        }
        return started;
    }

    @Property(tries = 200, seed = "1")
    void theFirstJobStartsNoLaterThanItWouldAlone(@ForAll long seed) {
        var test = new BackfillLineTest();
        var dice = new Random(seed);
        var waiting = new ArrayList<Job>();
        var promised = new HashMap<Job, Long>();
        for (; test.now < 60 || !waiting.isEmpty(); test.now++) {
            test.running.removeIf(job -> job.end() <= test.now || dice.nextInt(20) == 0);
            if (test.now < 60 && dice.nextBoolean()) {
                waiting.add(test.new Job(1 + dice.nextInt(SLOTS), 1 + dice.nextInt(20)));
            }
            if (!waiting.isEmpty()) {
                Job first = waiting.get(0);
                long wait = test.machine.fits(first)
                        ? 0
                        : test.machine.longestWaitOf(first).orElseThrow().toSeconds();
                assertThat((long) test.now).isLessThanOrEqualTo(promised.merge(first, test.now + wait, Math::min));
            }
            waiting.removeAll(test.advance());
        }
    }

    @Test
    void aShortJobAndOneThatLeavesRoomOvertakeAndALongOneDoesNot() {
        new Job(4, 100);
        advance();
        new Job(7, 100);
        new Job(2, 101);
        var brief = new Job(2, 100);
        var narrow = new Job(1, 1000);
        assertThat(advance()).containsExactly(brief, narrow);
    }

    @Test
    void withoutLimitsOvertakingStopsWhenThePatienceIsOver() {
        new Job(1, 0);
        advance();
        new Job(SLOTS, 0);
        now = PATIENCE - 1;
        var early = new Job(1, 0);
        assertThat(advance()).containsExactly(early);
        now = PATIENCE;
        new Job(1, 1);
        assertThat(advance()).isEmpty();
    }

    @Test
    void theQuestionsDoNotGrowWithTheJobsThatWait() {
        new Job(1, 100);
        advance();
        new Job(SLOTS, 100);
        IntStream.range(0, 10_000).forEach(number -> new Job(1 + number % 4, 200 + number));
        var brief = new Job(4, 10);
        questions = 0;
        assertThat(advance()).containsExactly(brief);
        assertThat(questions).isLessThan(40);
    }
}
