package io.orrery.dvm.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class AdmissionTest {
    private static final int SPARE = Admission.SPARE_SEATS * Admission.PER_CLIENT;

    private final AtomicInteger told = new AtomicInteger();

    @Test
    void aFullDvmKeepsSeatsForBriefCommandsAndSaysWhenOneIsFree() {
        var admission = new Admission(SPARE + 36, 4, told::incrementAndGet);
        Admission.Seat first = admission.trySeat().orElseThrow();
        assertThat(admission.trySeat()).isPresent();
        assertThat(admission.trySeat()).isEmpty();
        assertThat(admission.trySpareSeat().orElseThrow().isSpare()).isTrue();
        assertThat(told).hasValue(0);

        first.leave();
        first.leave();

        assertThat(told).hasValue(1);
        assertThat(admission.trySeat()).isPresent();
        assertThat(admission.trySeat()).isEmpty();
    }

    @Test
    void jobsThatWillWaitForSlotsNeedNoDescriptorsYet() {
        var admission = new Admission(SPARE + 60, 4, () -> {});

        assertThat(Stream.generate(() -> admission.claim(new JobWidth(4, false)))
                        .limit(1000))
                .allMatch(claim -> claim.granted().isDone());
    }

    @Test
    void aWideJobWaitsForOthersAndIsNotOvertaken() {
        var admission = new Admission(SPARE + 100, 64, () -> {});
        Admission.Claim running = admission.claim(new JobWidth(1, false));
        Admission.Claim wide = admission.claim(new JobWidth(64, false));
        Admission.Claim narrow = admission.claim(new JobWidth(1, false));
        assertThat(wide.granted()).isNotDone();
        assertThat(admission.trySeat()).isEmpty();

        running.release();
        assertThat(wide.granted()).isDone();
        assertThat(narrow.granted()).isNotDone();

        wide.release();
        assertThat(narrow.granted()).isDone();
    }

    private static final class Submitter {
        Admission.Seat seat;
        Admission.Claim claim;
        JobWidth width;

        boolean isAccepted() {
            return claim != null && claim.granted().isDone();
        }
    }

    /** Clients come, ask, detach and leave in any order, some of them before their turn. */
    @Property(seed = "1", tries = 300)
    void acceptedJobsFitAndEveryClientGetsItsTurn(@ForAll long seed) {
        var random = new Random(seed);
        int capacity = 20 + random.nextInt(900);
        int slots = 1 + random.nextInt(64);
        var admission = new Admission(SPARE + capacity, slots, () -> {});
        var present = new ArrayList<Submitter>();
        for (int outside = 100; outside > 0 || !present.isEmpty(); ) {
            if (outside > 0 && (present.isEmpty() || random.nextBoolean())) {
                var next = new Submitter();
                next.seat = admission.trySeat().orElse(null);
                assertThat(next.seat != null || !present.isEmpty())
                        .as("an idle DVM admits")
                        .isTrue();
                if (next.seat != null) {
                    present.add(next);
                    outside--;
                }
            } else {
                step(present.get(random.nextInt(present.size())), present, admission, slots, random);
            }
            List<JobWidth> accepted = present.stream()
                    .filter(Submitter::isAccepted)
                    .map(one -> one.width)
                    .toList();
            long seats = present.stream().filter(one -> one.seat != null).count();
            if (accepted.size() > 1) {
                assertThat(seats * Admission.PER_CLIENT + mostThatCanRun(accepted, slots))
                        .isLessThanOrEqualTo(capacity);
            }
            assertThat(accepted.isEmpty())
                    .as("no job waits for nothing")
                    .isEqualTo(present.stream().allMatch(one -> one.claim == null));
        }
    }

    private static void step(Submitter one, List<Submitter> present, Admission admission, int slots, Random random) {
        if (one.claim == null) {
            one.width = new JobWidth(1 + random.nextInt(slots), random.nextInt(4) == 0);
            one.claim = admission.claim(one.width);
            return;
        }
        boolean detaches = one.seat != null && one.isAccepted() && random.nextBoolean();
        if (one.seat != null) {
            one.seat.leave();
            one.seat = null;
        }
        if (!detaches) {
            one.claim.release();
            present.remove(one);
        }
    }

    /** Narrow jobs cost the most for each slot, so they fill the slots first. */
    private static long mostThatCanRun(List<JobWidth> jobs, int slots) {
        long free = slots;
        long descriptors = 0;
        for (JobWidth job :
                jobs.stream().sorted(Comparator.comparingLong(JobWidth::ranks)).toList()) {
            if (job.mayOversubscribe() || job.ranks() <= free) {
                free -= job.mayOversubscribe() ? 0 : job.ranks();
                descriptors += Admission.costOf(job.ranks());
            }
        }
        return descriptors;
    }
}
