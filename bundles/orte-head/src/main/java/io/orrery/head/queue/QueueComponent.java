package io.orrery.head.queue;

import io.orrery.base.ProblemException;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.queue.Line;
import io.orrery.queue.QueuePolicy;
import io.orrery.queue.Room;
import io.orrery.queue.WaitingJob;
import io.orrery.support.ComponentCalls;
import io.orrery.support.Problems;
import io.orrery.support.Workers;
import java.util.ArrayList;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The queue component of one virtual machine. Whatever it throws comes out as a problem that names it. */
public final class QueueComponent implements Supplier<Line>, AutoCloseable {
    private final Lease<QueuePolicy> lease;
    private final ComponentCalls calls;
    private final Settings settings;

    private QueueComponent(Lease<QueuePolicy> lease, Settings settings, Consumer<String> log) {
        this.lease = lease;
        this.settings = settings;
        calls = new ComponentCalls(QueuePolicy.FRAMEWORK, lease, ThisProcess.hostName(), log);
    }

    /**
     * It is empty in a host that has installed no queue component. This may block.
     *
     * @throws ProblemException if the selection fails, or the winner cannot open a line
     */
    public static Optional<QueueComponent> select(Selector selector, Settings settings) {
        Selection<QueuePolicy> selection = selector.select(QueuePolicy.FRAMEWORK, settings);
        if (selection.winners().isEmpty()) {
            return Optional.empty();
        }
        var component = new QueueComponent(
                selection.winners().get(0),
                settings,
                text -> Workers.daemon("orrery-log", () -> Problems.log(text)).start());
        try {
            var unused = component.get();
        } catch (ProblemException e) {
            selection.close();
            throw e;
        }
        return Optional.of(component);
    }

    @Override
    public Line get() {
        Line line = calls.call("open", () -> lease.get().open(settings));
        return new Line() {
            @Override
            public void add(WaitingJob job) {
                calls.runWithoutWaiting("add", () -> line.add(job));
            }

            @Override
            public void remove(WaitingJob job) {
                calls.runWithoutWaiting("remove", () -> line.remove(job));
            }

            @Override
            public Optional<WaitingJob> next(Room room) {
                var chosen = new ArrayList<WaitingJob>(1);
                calls.runWithoutWaiting("next", () -> line.next(room).ifPresent(chosen::add));
                return chosen.stream().findAny();
            }
        };
    }

    @Override
    public void close() {
        lease.close();
    }
}
