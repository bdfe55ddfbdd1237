package io.orrery.launcher;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.daemon.Network;
import io.orrery.linux.process.OrphanReaper;
import io.orrery.linux.process.ThisProcess;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.Workers;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.osgi.framework.BundleException;

/** The process behind {@code bin/orrery}: boots the container, runs one command, and exits with its status. */
public final class Main {

    private final PrintStream errors = System.err;

    private Main() {}

    public static void main(String[] arguments) {
        new Main().run(arguments);
    }

    private void run(String[] arguments) {
        try {
            Path home = Path.of(requireNonNull(System.getProperty("orrery.home"), "orrery.home"));
            JnaPaths.set(home);
            JnaPaths.neverUnpack();
            if (System.getenv("ORRERY_DEBUG") == null) {
                ProcessLog.hide();
            }
            Map<String, String> environment = Caller.environment();
            Profile profile = Profile.of(arguments);
            var storage = new Storage(environment);
            var preloader = new Preloader(home, profile, storage);
            Workers.daemon("orrery-boot", preloader).start();
            spareSearches();
            var invoker = new ThisInvoker(storage::removeAndExit);
            int status = ExitStatus.FAILED;
            try {
                var container = new Container(Optional.of(home), BuiltInBundles.in(home.resolve("bundles")), profile);
                container.start(storage, preloader::stopInitializing);
                status = execute(container, profile, Caller.invocation(arguments.length, environment, invoker));
            } catch (ProblemException e) {
                errors.print(e.problem().render());
            } catch (IOException | BundleException | RuntimeException | VirtualMachineError | LinkageError e) {
                report(e);
            }
            storage.removeAndExit(status);
        } catch (ProblemException e) {
            errors.print(e.problem().render());
        }
        Runtime.getRuntime().halt(ExitStatus.FAILED);
    }

    private static int execute(Container container, Profile profile, Invocation invocation) {
        if (ThisProcess.id() == 1) {
            OrphanReaper.start();
        }

        return profile == Profile.DAEMON
                ? command(container, Network.DAEMON_COMMAND).execute(invocation.shifted())
                : command(container, Command.MAIN).execute(invocation);
    }

    private static Command command(Container container, String name) {
        return container.service(Command.class, "(" + Command.NAME + "=" + name + ")");
    }

    /** These settings hold for the whole JVM, so they are not for a program that embeds Orrery. */
    private static void spareSearches() {
        DescriptorParsers.offer();
        // No bundle extends the framework's class path.
        System.setProperty("felix.extensions.disable", "true");
        // Felix asks for the type of each entry that it opens, and Java would load its table of them.
        URLConnection.setFileNameMap(name -> null);
    }

    private void report(Throwable error) {
        errors.print(new Problem("internal error", "see the trace below", "report this as a bug").render());
        error.printStackTrace(errors);
    }
}
