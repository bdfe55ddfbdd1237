package io.orrery.dvm.server;

import io.orrery.cli.output.Outcomes;
import io.orrery.cli.run.WarmRuns;
import io.orrery.command.Invocation;
import io.orrery.command.MachineKeeper;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.ElasticPool;
import io.orrery.linux.loop.EventLoop;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.Problems;
import io.orrery.support.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;

/**
 * The process of a run-time that is kept warm. It does for one {@code orrery run} or {@code mpirun} after another what that
 * command's own process would do, on the main thread, and leaves when none has come for the time that the last one gave.
 */
public final class WarmServer {
    /** What signals all of a job's processes signals the client too, within this time, and the job must hear of it only once. */
    private static final Duration SIGNAL_MAY_LAG = Duration.ofSeconds(1);

    /** How long a client gets to take its status before this process ends. */
    private static final Duration STATUS_PATIENCE = Duration.ofSeconds(2);

    private final Invocation own;
    private final EventLoop loop;
    private final WarmListener listener;
    private final MachineKeeper.Kept machine;
    private final WarmRuns runs;
    private final BlockingQueue<Optional<Client>> clients = new LinkedBlockingQueue<>();

    private volatile @Nullable Client current;
    private boolean watchesAllocation;

    public WarmServer(Invocation own, MachineKeeper keeper, BundleContext context) throws SystemError {
        this.own = own;
        loop = new EventLoop("orrery-clients", this::onBug);
        listener = new WarmListener(
                loop, new ElasticPool("orrery-request", loop), own.arguments().get(0), clients::add);
        machine = keeper.keep(this::leave);
        runs = new WarmRuns(context, machine::run);
    }

    /** Returns when it is time to leave, and the daemons have ended. */
    public int serve() {
        int first = Descriptors.duplicate(0);
        // Standard output is /dev/null.
        Descriptors.replace(0, 1);
        Descriptors.stopBlocking(first);
        own.invoker().onSignal(signal -> loop.execute(() -> onSignal(signal)));
        loop.execute(() -> listener.greet(first));
        Optional<Client> client = nextClient();
        while (client.isPresent() && serve(client.get())) {
            client = nextClient();
        }
        machine.close();
        // A client may not have been told its status yet.
        Optional.ofNullable(current).ifPresent(last -> Workers.awaitAll(List.of(last.gone()), STATUS_PATIENCE));
        return 0;
    }

    private Optional<Client> nextClient() {
        try {
            return clients.take();
        } catch (InterruptedException e) {
            throw new IllegalStateException("nothing interrupts the main thread", e);
        }
    }

    /** Returns whether this run-time can take another client. */
    private boolean serve(Client client) {
        current = client;
        client.takeOverProcess();
        // As when a cold launcher dies, the watchdog and the daemons clean up.
        var unused = client.gone().thenRun(() -> {
            if (client.hasAbandonedProcess()) {
                own.invoker().exit(ExitStatus.FAILED);
            }
        });
        Invocation command = client.invocation().shifted();
        Duration stay = Duration.ZERO;
        OptionalInt status = OptionalInt.empty();
        try {
            stay = WarmRuns.stayAfter(command);
            watchAllocationOf(client, command);
            if (!runs.needsOwnProcess(command)) {
                status = OptionalInt.of(runs.run(command, client::relayInput));
            }
        } catch (RuntimeException e) {
            status = OptionalInt.of(Outcomes.report(e, command));
        }
        boolean stays = client.releaseProcess() && machine.isAsNew();
        if (!stays) {
            machine.close();
        }
        Descriptors.replace(2, 1);
        if (stays) {
            // Before the client exits, since its caller's next command may follow at once.
            Duration patience = stay;
            loop.execute(() -> listener.listen(patience));
        }
        status.ifPresentOrElse(code -> client.finish(code, stays), client::sendAway);
        return stays;
    }

    private void watchAllocationOf(Client client, Invocation command) {
        if (!watchesAllocation) {
            watchesAllocation = true;
            BatchScript.ofAnyScheduler(client.pid(), command.environment())
                    .ifPresent(script -> script.onExit(this::leave));
        }
    }

    private void leave() {
        loop.execute(() -> listener.leave());
    }

    private void onSignal(int signal) {
        Client client = current;
        if (Signals.isEnding(signal)) {
            listener.leave();
            loop.after(SIGNAL_MAY_LAG, () -> {
                if (client != null && !client.gone().isDone() && !client.hasBeenToldToEnd()) {
                    client.deliver(signal);
                }
            });
        }
    }

    private void onBug(Throwable bug) {
        own.printError(Problems.internal(bug).render());
        own.invoker().exit(ExitStatus.FAILED);
    }
}
