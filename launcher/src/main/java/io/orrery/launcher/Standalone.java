package io.orrery.launcher;

import io.orrery.base.ProblemException;
import io.orrery.pmix.Pmix;
import io.orrery.rank.Rank;
import io.orrery.rank.Ranks;
import io.orrery.support.Workers;
import io.orrery.topo.TopologySource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleException;

/**
 * The rank library for a plain program, which needs only this artifact on its class path:
 *
 * <pre>{@code
 * try (Rank rank = Standalone.join()) {
 *     System.out.println(rank.rank() + " of " + rank.size());
 * }
 * }</pre>
 */
public final class Standalone {
    private static @Nullable Ranks ranks;

    private Standalone() {}

    /**
     * Joins the job, as {@link Ranks#join()} does. The first call starts a container from Orrery's jars on the class
     * path. It lasts as long as the process, and does not keep that alive.
     *
     * @throws ProblemException if no component can reach the launcher
     */
    public static synchronized Rank join() {
        if (ranks != null) {
            return ranks.join();
        }
        // orrery-java sets it, and so agrees to these.
        Optional.ofNullable(System.getProperty("orrery.home")).map(Path::of).ifPresent(Shortcuts::setForJna);
        var storage = new Storage(System.getenv());
        try {
            // Felix's threads are daemons only if the one that starts them is.
            var boot = new FutureTask<>(() -> boot(storage));
            Workers.daemon("orrery-boot", boot).start();
            ranks = boot.get();
            return ranks.join();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof ProblemException known ? known : new IllegalStateException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        } finally {
            // All bundles are installed by now. Later, a scheduler could kill the watchdog along with the rank.
            storage.remove();
        }
    }

    private static Ranks boot(Storage storage) throws IOException, BundleException {
        BuiltInBundles bundles = BuiltInBundles.onClassPath();
        var container = new Container(bundles.installation(), bundles);
        container.start(storage, Container.Profile.RANK);
        container.install(Pmix.FRAMEWORK.name());
        container.install(TopologySource.FRAMEWORK.name());
        return container.service(Ranks.class, null);
    }
}
