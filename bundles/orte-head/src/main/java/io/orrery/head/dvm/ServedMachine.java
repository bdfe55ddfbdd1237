package io.orrery.head.dvm;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.command.DvmBundle;
import io.orrery.command.DvmSockets;
import java.util.function.Function;
import org.osgi.framework.BundleContext;

/** Starts a virtual machine that takes commands. Its sockets are taken first, so nothing starts if its name is in use, and they close with it. */
public final class ServedMachine {
    private ServedMachine() {}

    public static Dvm start(DvmSpec spec, BundleContext context, Function<DvmSpec, VirtualMachine> starter) {
        DvmSockets.Server server = DvmBundle.service(context, DvmSockets.class).listen(spec);
        Runnable undo = server::close;
        try {
            VirtualMachine machine = starter.apply(spec.withName(server.name()));
            machine.whenClosed(server::close);
            undo = machine::close;
            server.serve(machine, machine.settings());
            return machine;
        } catch (RuntimeException e) {
            undo.run();
            throw e;
        }
    }
}
