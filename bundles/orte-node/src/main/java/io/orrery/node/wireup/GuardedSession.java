package io.orrery.node.wireup;

import io.orrery.support.ComponentCalls;
import io.orrery.support.JobGuard;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One component's part in a job. Each call into it, and each callback that it has handed over, runs behind the guard. */
final class GuardedSession {
    private final ComponentCalls calls;
    private final JobGuard guard;

    /** Null while it opens, and if that fails. */
    private volatile Wireup.@Nullable Session session;

    GuardedSession(ComponentCalls calls, JobGuard guard) {
        this.calls = calls;
        this.guard = guard;
    }

    String name() {
        return calls.name();
    }

    /** Returns how many descriptors each rank may cost. This may block, and throws if the component does. */
    int open(Wireup component, WireupJob job) {
        Wireup.Session opened = calls.call("open", () -> component.open(job));
        session = opened;
        return Math.max(0, calls.call("descriptorsPerRank", opened::descriptorsPerRank));
    }

    /** Returns whether the call got through. */
    boolean call(String name, Consumer<Wireup.Session> call) {
        Wireup.Session opened = session;
        return opened == null || callBack(name, () -> call.accept(opened));
    }

    boolean callBack(String name, Runnable callback) {
        return guard.run(() -> calls.runWithoutWaiting(name, callback));
    }

    Consumer<byte[]> receiver(Consumer<byte[]> receiver) {
        return bytes -> callBack("the receiver of a rank's socket", () -> receiver.accept(bytes));
    }
}
