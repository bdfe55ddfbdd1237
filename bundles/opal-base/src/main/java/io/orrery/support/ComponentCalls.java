package io.orrery.support;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.mca.Framework;
import io.orrery.mca.Lease;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Makes the calls into one component. Whatever it throws comes out as a {@link ProblemException} that names the
 * component, its version and the call, and the stack trace goes to the log.
 */
public final class ComponentCalls {
    private final String framework;
    private final Lease<?> lease;
    private final String host;
    private final Consumer<String> log;

    /** @param log takes text from any thread, and does not block */
    public ComponentCalls(Framework<?> framework, Lease<?> lease, String host, Consumer<String> log) {
        this.framework = framework.name();
        this.lease = lease;
        this.host = host;
        this.log = log;
    }

    /** For calls off the event thread, which can write this process's log themselves. */
    public ComponentCalls(Framework<?> framework, Lease<?> lease, String host) {
        this(framework, lease, host, Problems::log);
    }

    public String name() {
        return lease.name();
    }

    /** Makes a call whose result may not be null. */
    public <T> T call(String name, Supplier<T> call) {
        try {
            return requireNonNull(call.get(), "it returned null");
        } catch (Throwable thrown) {
            throw blame(name, thrown);
        }
    }

    public void run(String name, Runnable call) {
        try {
            call.run();
        } catch (Throwable thrown) {
            throw blame(name, thrown);
        }
    }

    /** As {@link #run}, on the event thread. There a call that waits is interrupted, and has then failed. */
    public void runWithoutWaiting(String name, Runnable call) {
        try {
            call.run();
            if (Thread.interrupted()) {
                throw new InterruptedException("it blocked the event thread");
            }
        } catch (Throwable thrown) {
            var unused = Thread.interrupted();
            throw blame(name, thrown);
        }
    }

    private ProblemException blame(String call, Throwable thrown) {
        if (thrown instanceof ProblemException meant) {
            return meant;
        }
        String what =
                Headline.COMPONENT_THREW.with(framework, lease.name() + " " + lease.version(), call + " on " + host);
        log.accept(what + "\n" + Problems.traceOf(thrown));
        return new ProblemException(
                what,
                Reasons.of(thrown),
                "leave it out with --mca " + framework + " ^" + lease.name()
                        + ", and send its author the stack trace from the log (dvm start --log, or ORRERY_DEBUG=1)");
    }
}
