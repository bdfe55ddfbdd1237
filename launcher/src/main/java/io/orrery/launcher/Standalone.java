package io.orrery.launcher;

import org.osgi.framework.BundleException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import io.orrery.base.ProblemException;
import io.orrery.rank.Rank;
import io.orrery.rank.Ranks;
import io.orrery.support.Workers;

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
        if (ranks == null) {
            // Felix's threads are daemons only if the one that starts them is.
            var boot = new FutureTask<>(Standalone::boot);
            Workers.daemon("orrery-boot", boot).start();
            try {
                ranks = boot.get();
            } catch (ExecutionException e) {
                throw e.getCause() instanceof ProblemException known ? known : new IllegalStateException(e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException(e);
            }
        }
        return ranks.join();
    }

    private static Ranks boot() throws IOException, BundleException {
        var storage = new Storage(System.getenv());
        // A scheduler may kill the watchdog along with the job.
        Runtime.getRuntime().addShutdownHook(new Thread(storage::remove));
        BuiltInBundles bundles = BuiltInBundles.onClassPath();
        var container = new Container(bundles.installation(), bundles);
        container.start(storage, Container.Profile.RANK);
        return container.service(Ranks.class, null);
    }
}
