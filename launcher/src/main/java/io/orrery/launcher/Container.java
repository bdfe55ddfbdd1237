package io.orrery.launcher;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Orrery;
import io.orrery.base.ProblemException;
import io.orrery.support.BuiltInComponents;
import io.orrery.topo.TopologySource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.felix.framework.Felix;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.wiring.FrameworkWiring;

/** Assembles the run-time in Felix: the core bundles are started, and components are left to the selector. */
final class Container implements BuiltInComponents {
    private static final List<String> KERNEL = List.of("org.apache.felix.scr-", "opal-", "mca-");

    /** Which bundles start, besides the kernel. A rank has no use for the head and the node. */
    enum Profile {
        RANK,
        PROBE,
        ALL;

        boolean starts(String jar) {
            if (jar.startsWith("orte-dvm-")) {
                // The commands start it when they need it, so that orrery run does not pay for it.
                return false;
            }
            String family = jar.substring(0, jar.indexOf('-') + 1);
            boolean forCommands =
                    jar.startsWith("orte-api-") || jar.startsWith("orte-protocol-") || jar.startsWith("orte-cli-");
            return KERNEL.contains(family) || (this == ALL && family.equals("orte-")) || (this == PROBE && forCommands);
        }
    }
    /**
     * What the class path offers to bundles. Naming the JDK's few packages spares Felix listing them all, and the
     * libraries are exported from here because installing them as bundles would cost more than a short job.
     */
    private static final String SYSTEM_PACKAGES = """
            org.osgi.dto;version=1.1.1,org.osgi.resource;version=1.0.1,org.osgi.framework;version=1.10,\
            org.osgi.framework.dto;version=1.8,org.osgi.framework.wiring;version=1.2,\
            org.osgi.framework.startlevel;version=1.0,org.osgi.framework.launch;version=1.2,\
            org.osgi.framework.namespace;version=1.2,org.osgi.util.tracker;version=1.5.3,\
            org.osgi.service.condition;version=1.0,org.osgi.service.packageadmin;version=1.2.1,\
            javax.crypto,javax.crypto.spec,javax.management,javax.naming,javax.net,javax.net.ssl,\
            javax.xml,javax.xml.namespace,javax.xml.parsers,javax.xml.stream,org.w3c.dom,org.xml.sax,org.xml.sax.helpers,\
            """ + Libraries.PACKAGES;

    private final Optional<Path> home;
    private final BuiltInBundles builtIn;
    private final List<String> shelved = new ArrayList<>();
    private @Nullable Felix framework;
    private @Nullable BundleContext context;

    Container(Optional<Path> home, BuiltInBundles builtIn) {
        this.home = home;
        this.builtIn = builtIn;
    }

    void start(Storage storage, Profile profile) throws BundleException, IOException {
        var properties = new HashMap<String, Object>();
        properties.put("felix.bundlecache.impl", DeferredCache.in(storage, builtIn));
        properties.put(Constants.FRAMEWORK_SYSTEMPACKAGES, SYSTEM_PACKAGES);
        // Felix's own list has every Java since 1.0 and its profiles, and takes long to work out.
        var javas = new StringJoiner(",", "osgi.ee;osgi.ee=JavaSE;version:List<Version>=\"1.5,1.6,1.7,1.8,", "\"");
        for (int feature = 9; feature <= Runtime.version().feature(); feature++) {
            javas.add(Integer.toString(feature));
        }
        properties.put(
                Constants.FRAMEWORK_SYSTEMCAPABILITIES, javas + ",osgi.ee;osgi.ee=JavaSE/compact1;version:Version=1.8");
        properties.put("felix.service.urlhandlers", "false");

        properties.put("felix.resolver.parallelism", "1");
        properties.put("ds.log.enabled", "false");
        properties.put("ds.log.extension", "false");
        if (home.isPresent()) {
            properties.put("orrery.home", home.get().toString());
        }

        var felix = new Felix(properties, builtIn);
        framework = felix;
        felix.start();
        // A failure is clearer from here than wrapped in Felix's exception.
        storage.await();
        context = felix.getBundleContext();

        var core = new ArrayList<Bundle>();
        for (String name : builtIn.names()) {
            if (profile.starts(name)) {
                core.add(context.installBundle(builtIn.locationOf(name)));
            } else {
                shelved.add(name);
            }
        }
        context.registerService(BuiltInComponents.class, this, null);
        // One resolution costs less than one for each.
        felix.adapt(FrameworkWiring.class).resolveBundles(core);
        for (Bundle bundle : core) {
            bundle.start(Bundle.START_TRANSIENT);
        }
    }

    void stop() {
        try {
            // The head goes first and cancels its jobs, which would otherwise fail for the loss of their components.
            if (requireNonNull(framework).getState() == Bundle.ACTIVE) {
                requireNonNull(context)
                        .getServiceReference(Orrery.class)
                        .getBundle()
                        .stop(Bundle.STOP_TRANSIENT);
            }
            framework.stop();
            framework.waitForStop(0);
        } catch (BundleException e) {
            throw new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** A component's jar is named after its framework, but for hwloc's. */
    @Override
    public void install(String framework) {
        installStartingWith(framework.equals(TopologySource.FRAMEWORK.name()) ? "hwloc-" : framework + "-");
    }

    @Override
    public void installAll() {
        installStartingWith("");
    }

    @Override
    public synchronized void installJdk() {
        installFrom(JdkBundle.LOCATION);
    }

    private synchronized void installStartingWith(String prefix) {
        for (String name : List.copyOf(shelved)) {
            if (name.startsWith(prefix) && shelved.remove(name)) {
                installFrom(builtIn.locationOf(name));
            }
        }
    }

    private void installFrom(String location) {
        try {
            requireNonNull(context).installBundle(location);
        } catch (BundleException e) {
            throw new ProblemException(
                    "the installation is damaged", String.valueOf(e.getMessage()), "unpack or build Orrery again");
        }
    }

    <T> T service(Class<T> type, @Nullable String filter) {
        try {
            BundleContext system = requireNonNull(context);
            for (ServiceReference<T> service : system.getServiceReferences(type, filter)) {
                return system.getService(service);
            }
        } catch (InvalidSyntaxException e) {
            throw new IllegalStateException(e);
        }
        throw new ProblemException(
                "the installation is incomplete",
                "no bundle provides " + type.getName(),
                "unpack or build Orrery again, and keep its jars apart: they are bundles");
    }
}
