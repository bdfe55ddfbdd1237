package io.orrery.testkit;

import io.orrery.api.Dvm;
import io.orrery.api.JobSpec;
import io.orrery.api.NodeStatus;
import io.orrery.api.Program;
import io.orrery.mca.Settings;
import io.orrery.queue.QueuePolicy;
import io.orrery.queue.WaitingJob;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What every queue component must do, whichever order it likes: start each job in line once, and only where it fits. */
final class QueueContract {
    private static final int SEEDS = 20;
    private static final int STEPS = 200;

    private QueueContract() {}

    static void check(QueuePolicy component, Subject subject, Verdicts verdicts) {
        checkInMemory(component, subject.settings(), verdicts);
        verdicts.check("real jobs that wait for each other's slots all run", () -> {
            try (Dvm dvm = subject.startDvm()) {
                int slots = dvm.nodes().stream().mapToInt(NodeStatus::slots).sum();
                IntStream.of(slots, 1, slots, 1, 1, slots)
                        .mapToObj(ranks ->
                                dvm.submit(JobSpec.of(Program.of("true").withRanks(ranks))))
                        .toList()
                        .forEach(job -> Subject.requireStatus(0, job));
            }
        });
    }

    static void checkInMemory(QueuePolicy component, Settings settings, Verdicts verdicts) {
        Supplier<SimulatedRoom> rooms = () -> new SimulatedRoom(component.open(settings));
        verdicts.check(
                "each job starts once, where it fits, and none is left waiting",
                () -> simulate(() -> List.of(rooms.get()), (room, random) -> room.submit(random)));
        verdicts.check(
                "a job that is cancelled never starts, and one that is held starts after its release",
                () -> simulate(() -> List.of(rooms.get()), (room, random) -> {
                    room.submit(random);
                    Optional<WaitingJob> held = random.nextInt(3) == 0 ? room.withdraw(random) : Optional.empty();
                    if (held.isPresent() && random.nextBoolean()) {
                        room.endNext();
                        room.release(held.get());
                    }
                }));
        verdicts.check(
                "the lines of two virtual machines share nothing",
                () -> simulate(() -> List.of(rooms.get(), rooms.get()), (room, random) -> room.submit(random)));
    }

    /** Users act more often than jobs end, so that lines grow. Then the machines drain. */
    private static void simulate(Supplier<List<SimulatedRoom>> machines, BiConsumer<SimulatedRoom, Random> user) {
        for (int seed = 0; seed < SEEDS; seed++) {
            var random = new Random(seed);
            List<SimulatedRoom> rooms = machines.get();
            for (int step = 0; step < STEPS; step++) {
                SimulatedRoom room = rooms.get(random.nextInt(rooms.size()));
                if (random.nextInt(3) == 0) {
                    room.endNext();
                } else {
                    user.accept(room, random);
                }
            }
            for (SimulatedRoom room : rooms) {
                while (room.endNext()) {}
            }
        }
    }
}
