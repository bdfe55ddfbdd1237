package io.orrery.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.base.ProblemException;
import io.orrery.pmix.Pmix;
import io.orrery.rank.Rank;
import io.orrery.rank.Ranks;
import io.orrery.support.Workers;
import io.orrery.topo.TopologySource;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleException;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Orrery for a plain program, which needs only this artifact and its dependencies on its class path. To run jobs:
 *
 * <pre>{@code
 * try (EmbeddedOrrery orrery = Standalone.start()) {
 *     JobResult result = orrery.run(JobSpec.of(Program.of("./app").withRanks(4))).result().join();
 * }
 * }</pre>
 *
 * <p>To be a rank:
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
        Optional.ofNullable(System.getProperty("orrery.home")).map(Path::of).ifPresent(JnaPaths::set);
        Storage storage = prepareStorage();
        try {
            ranks = asDaemon(() -> {
                Container container = boot(storage, Profile.RANK);
                container.install(Pmix.FRAMEWORK.name());
                container.install(TopologySource.FRAMEWORK.name());
                return container.service(Ranks.class, null);
            });
            return ranks.join();
        } finally {
            // All bundles are installed by now. Later, a scheduler could kill the watchdog along with the rank.
            storage.remove();
        }
    }

    /**
     * Starts the service that runs jobs. It does not keep the process alive, and no job outlives that.
     *
     * @throws ProblemException if it cannot start
     */
    public static EmbeddedOrrery start() {
        Storage storage = prepareStorage();
        try {
            return asDaemon(() -> new EmbeddedOrrery(boot(storage, Profile.ALL), storage));
        } catch (RuntimeException e) {
            storage.remove();
            throw e;
        }
    }

    private static Storage prepareStorage() {
        var storage = new Storage(System.getenv());
        Workers.daemon("orrery-boot", () -> {
                    storage.prepare();
                    loadXmlParser();
                })
                .start();
        return storage;
    }

    /** Felix's threads are daemons only if the one that starts them is. */
    private static <T> T asDaemon(Callable<T> work) {
        var task = new FutureTask<>(work);
        Workers.daemon("orrery-boot", task).start();
        try {
            return task.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof ProblemException known ? known : new IllegalStateException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** Declarative Services will need it. The program's JVM keeps its own choice of parser. */
    private static void loadXmlParser() {
        try {
            SAXParserFactory.newDefaultNSInstance()
                    .newSAXParser()
                    .parse(new ByteArrayInputStream("<a b='c'/>".getBytes(UTF_8)), new DefaultHandler());
        } catch (IOException | SAXException | ParserConfigurationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Container boot(Storage storage, Profile profile) throws IOException, BundleException {
        BuiltInBundles bundles = BuiltInBundles.onClassPath();
        var container = new Container(bundles.installation(), bundles, profile);
        container.start(storage, () -> {});
        return container;
    }
}
