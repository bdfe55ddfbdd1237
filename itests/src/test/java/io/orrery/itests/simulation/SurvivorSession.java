package io.orrery.itests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Program;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The wire-up of a job whose ranks are killed at random. Its ranks join, and finish only after three fences, so a fence that waits for the
 * dead keeps the job from ending. It spawns replacements.
 */
final class SurvivorSession implements Wireup.Session {
    private final Reality reality;
    private final WireupJob job;
    private final Runnable release;
    private final Set<String> deaths = new HashSet<>();
    private int living;

    SurvivorSession(Reality reality, WireupJob job) {
        this.reality = reality;
        this.job = job;
        release = reality.hold("wire-up session");
        living = job.map().localSize(job.node());
    }

    @Override
    public void prepare(RankSetup rank) {
        job.joined(rank.rank());
        if (job.map().localRank(rank.rank()) == 0) {
            fence(3);
        }
    }

    private void fence(int left) {
        job.after(reality.upTo(100), () -> {
            if (left == 0) {
                reality.fenced(job.name(), job.node()).complete(null);
            } else if (living > 0) {
                job.allgather(new BitSet(), new byte[1], all -> fence(left - 1));
            }
        });
    }

    @Override
    public void ended(int rank) {
        living--;
    }

    @Override
    public void died(String name, int rank, int code, int signal) {
        assertThat(deaths.add(name + " " + rank))
                .as("a death is announced once")
                .isTrue();
        if (signal != 0 && living > 0 && job.parent().isEmpty() && name.equals(job.name()) && reality.oneIn(4)) {
            var unused = job.universe().spawn(List.of(Program.of("replacement").withRanks(1)), Map.of(), false);
        }
    }

    @Override
    public void close() {
        release.run();
    }
}
