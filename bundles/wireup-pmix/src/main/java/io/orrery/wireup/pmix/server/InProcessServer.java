package io.orrery.wireup.pmix.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.socket.Tcp;
import io.orrery.support.Workers;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * libpmix's server on a thread of a daemon that ends with its only job, which saves the start of a JVM. The node talks to it
 * over a socket, as it does to a process. libpmix can start only once in a process, and is never stopped.
 */
public final class InProcessServer {
    /** A system property, because libpmix stays loaded when this bundle or its framework has gone. */
    private static final String LOADED = "orrery.pmix.server";

    private final Libpmix pmix;
    private final String library;

    private InProcessServer(Libpmix pmix, String library) {
        this.pmix = pmix;
        this.library = library;
    }

    /** Returns nothing if the library cannot serve, or if this is not the first call in the process. */
    public static Optional<InProcessServer> load(String library) {
        try {
            return System.setProperty(LOADED, library) == null
                    ? Optional.of(new InProcessServer(new Libpmix(library), library))
                    : Optional.empty();
        } catch (UnsatisfiedLinkError e) {
            return Optional.empty();
        }
    }

    /**
     * It keeps both descriptors open for good, since libpmix's threads may write to them at any time.
     *
     * @param arguments as for {@link ServerMain}'s constructor
     * @param variables what libpmix is to find in the environment
     */
    public void start(List<String> arguments, Map<String, String> variables, int control, int errors) {
        Workers.daemon("orrery-libpmix", () -> {
                    variables.forEach(pmix::setVariable);
                    // Its complaints about clients that have died are no part of the job's output.
                    pmix.setVariable("PMIX_OUTPUT_STDERR_FD", Integer.toString(errors));
                    var server = new ServerMain(new DescriptorInput(control), new UntilHungUp(control), arguments);
                    try {
                        server.serve(pmix, library);
                    } catch (IOException | RuntimeException | LinkageError e) {
                        new PrintStream(new DescriptorOutput(errors), true, UTF_8).println(e);
                    }
                    Tcp.shutDownWrites(control);
                    while (true) {
                        LockSupport.park(server);
                    }
                })
                .start();
    }

    /** An exception in a call from libpmix would be printed, and what is said after the node has hung up matters to nobody. */
    private static final class UntilHungUp extends FilterOutputStream {
        UntilHungUp(int socket) {
            super(new DescriptorOutput(socket));
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            try {
                out.write(bytes, offset, length);
            } catch (IOException hungUp) {
                // The thread that reads hears of it too.
            }
        }
    }
}
