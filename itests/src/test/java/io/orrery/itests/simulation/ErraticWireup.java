package io.orrery.itests.simulation;

import io.orrery.api.Program;
import io.orrery.dvm.session.Session;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Wait;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A wire-up that fences, publishes and holds memory. In a faulty job it also spawns, takes too much, and throws from any call. */
record ErraticWireup(Reality reality) implements Wireup {
    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(1);
    }

    private boolean fault(WireupJob job, int oneIn) {
        return job.settings().get(Reality.FAULTY) && reality.oneIn(oneIn);
    }

    private void mayThrow(WireupJob job) {
        if (fault(job, 40)) {
            switch (reality.dice.nextInt(3)) {
                case 0 -> throw new AssertionError("simulated");
                case 1 -> throw new OutOfMemoryError("simulated");
                default -> throw new IllegalStateException("simulated");
            }
        }
    }

    @Override
    public Session open(WireupJob job) {
        if (job.settings().get(Reality.MORTAL)) {
            return new SurvivorSession(reality, job);
        }
        mayThrow(job);
        job.holdMemory(fault(job, 40) ? 1L << 40 : 1000);
        Runnable release = reality.hold("wire-up session");
        return new Session() {
            @Override
            public void prepare(RankSetup rank) {
                mayThrow(job);
                if (job.map().localRank(rank.rank()) == 0) {
                    job.after(reality.upTo(50), () -> speak(job));
                }
            }

            @Override
            public void ended(int rank) {
                mayThrow(job);
            }

            @Override
            public void onMessage(int node, byte[] message) {
                mayThrow(job);
            }

            @Override
            public List<Wait> waits() {
                mayThrow(job);
                return List.of();
            }

            @Override
            public void close() {
                release.run();
                mayThrow(job);
            }
        };
    }

    private void speak(WireupJob job) {
        mayThrow(job);
        var unused = job.universe().publish("name" + reality.dice.nextInt(3), new byte[10], reality.oneIn(2));
        unused = CompletableFuture.allOf(
                job.universe().lookup("name" + reality.dice.nextInt(4), ChronoUnit.FOREVER.getDuration()));
        job.send(reality.dice.nextInt(job.map().nodes().size()), new byte[1]);
        if (fault(job, 4)) {
            job.allgather(new BitSet(), new byte[1], all -> mayThrow(job));
        }
        if (fault(job, 8)) {
            unused = CompletableFuture.allOf(
                    job.universe().meet(Map.of(job.name(), new BitSet()), Set.of(job.name()), new byte[10]));
        }
        if (job.parent().isEmpty() && fault(job, 3)) {
            unused = CompletableFuture.allOf(job.universe()
                    .spawn(List.of(Program.of("child").withRanks(1 + reality.dice.nextInt(2))), Map.of(), false));
        }
        if (fault(job, 30)) {
            job.abort(job.map().ranksOn(job.node())[0], 7, "simulated");
        }
    }
}
