package io.orrery.dvm.server;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.base.ProblemException;
import io.orrery.cli.jobline.JobLine;
import io.orrery.command.DvmSockets;
import io.orrery.dvm.protocol.DvmAddress;
import io.orrery.linux.SystemError;
import io.orrery.mca.Settings;
import io.orrery.support.Dialect;
import io.orrery.support.Reasons;
import io.orrery.support.Workers;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Serves the commands for a DVM that a program has started. The DVM stays the program's, though a client may stop it. */
public final class EmbeddedServer implements DvmSockets.Server {
    private final DvmAddress address;
    private final DvmSpec spec;
    private final Consumer<DvmSockets.Server> onClosed;
    private final DvmAddress.Listeners listeners;
    private @Nullable DvmServer server;
    private boolean closed;

    /** @throws ProblemException if another DVM has the address */
    public EmbeddedServer(DvmAddress address, DvmSpec spec, Consumer<DvmSockets.Server> onClosed) {
        this.address = address;
        this.spec = spec;
        this.onClosed = onClosed;
        listeners = address.listen();
    }

    @Override
    public String name() {
        return address.name();
    }

    @Override
    public synchronized void serve(Dvm dvm, Settings settings) {
        if (closed) {
            return;
        }
        // Its variables are the jobs' defaults already, and there are no options besides.
        var defaults = new JobLine(HostProgram.invocation(spec), Dialect.OPENMPI);
        try {
            server = new DvmServer(listeners, dvm, defaults, settings);
        } catch (SystemError e) {
            throw new ProblemException(
                    "cannot open the DVM '" + name() + "' to the commands", Reasons.of(e), e.remedy());
        }
        server.open(() -> Workers.daemon("orrery-stopper", dvm::close).start());
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (server == null) {
            listeners.close();
        } else {
            server.close();
        }
        onClosed.accept(this);
    }
}
