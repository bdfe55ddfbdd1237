package io.orrery.cli.foreground;

import io.orrery.api.Job;
import io.orrery.cli.options.DvmCommands;
import io.orrery.command.DvmBundle;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.socket.Tcp;
import io.orrery.linux.socket.UnixSockets;
import io.orrery.support.Problems;
import io.orrery.support.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;

/**
 * Lets {@code orrery ps} reach a job that runs without a DVM. It is a socket with an abstract name, so nothing is left of
 * it, on which the command's otherwise idle thread waits. What answers is loaded when somebody calls.
 */
public final class RunListener implements AutoCloseable {
    private static final Duration SHORTAGE_PAUSE = Duration.ofSeconds(1);

    private final BundleContext context;
    private Tcp.@Nullable Listener listener;

    /** @param launcher the pid of the command that was typed */
    public RunListener(BundleContext context, int launcher) {
        this.context = context;
        try {
            listener = UnixSockets.listen(socketPrefix() + launcher);
        } catch (SystemError taken) {
            // As by a launcher with the same pid in another namespace. The job runs all the same.
        }
    }

    /** The launcher's pid follows it. */
    public static String socketPrefix() {
        return "orrery-run-" + ThisProcess.userId() + "-";
    }

    /** Answers callers until the command has its status. */
    public void serve(Job job, CompletableFuture<Integer> status) {
        Tcp.Listener open = listener;
        if (open == null) {
            return;
        }
        int[] stop;
        try {
            stop = Descriptors.pipe();
        } catch (SystemError noDescriptors) {
            return;
        }
        var unused = status.whenComplete((code, error) -> Descriptors.close(stop[1]));
        while (UnixSockets.awaitCaller(open, stop[0])) {
            try {
                admit(Tcp.accept(open), job);
            } catch (SystemError noDescriptors) {
                Workers.awaitAll(List.of(status), SHORTAGE_PAUSE);
            }
        }
        Descriptors.close(stop[0]);
    }

    private void admit(int socket, Job job) {
        if (!UnixSockets.isOurUsers(socket)) {
            Descriptors.close(socket);
            return;
        }
        Workers.daemon("orrery-ps", () -> {
                    try {
                        answerer().describe(job, socket);
                    } catch (IOException | RuntimeException e) {
                        // The caller sees that there is no answer, and the job's own output stays clean.
                        Problems.log("cannot answer orrery ps: " + Problems.traceOf(e));
                    } finally {
                        Descriptors.close(socket);
                    }
                })
                .start();
    }

    private synchronized DvmCommands answerer() {
        return DvmBundle.service(context, DvmCommands.class);
    }

    @Override
    public void close() {
        if (listener != null) {
            Descriptors.close(listener.fd());
        }
    }
}
