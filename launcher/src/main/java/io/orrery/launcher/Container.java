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

/** Assembles the run-time in Felix: the core bundles are started, and components are left to the selector. */
final class Container implements BuiltInComponents {
    /**
     * What the class path offers to a site's bundles. The libraries are exported from here because installing them as
     * bundles would cost more than a short job, and {@link JdkBundle} has the JDK's packages.
     */
    private static final String SYSTEM_PACKAGES = """
            org.osgi.dto;version=1.1.1,org.osgi.resource;version=1.0.1,org.osgi.framework;version=1.10,\
            org.osgi.framework.dto;version=1.8,org.osgi.framework.wiring;version=1.2,\
            org.osgi.framework.startlevel;version=1.0,org.osgi.framework.launch;version=1.2,\
            org.osgi.framework.namespace;version=1.2,org.osgi.util.tracker;version=1.5.3,\
            org.osgi.service.condition;version=1.0,org.osgi.service.packageadmin;version=1.2.1,\
            """ + Libraries.PACKAGES;

    private final Optional<Path> home;
    private final BuiltInBundles builtIn;
    private final Profile profile;
    private final List<String> shelved = new ArrayList<>();
    private @Nullable Felix framework;
    private @Nullable BundleContext context;

    Container(Optional<Path> home, BuiltInBundles builtIn, Profile profile) {
        this.profile = profile;
        this.home = home;
        this.builtIn = builtIn;
    }

    /** @param beforeComponents runs before the last bundle starts. The head needs that one's service, and so starts then. */
    void start(Storage storage, Runnable beforeComponents) throws BundleException, IOException {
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
        properties.put("ds.commands.enabled", "false");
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

        context.registerService(BuiltInComponents.class, this, null);
        synchronized (this) {
            shelved.addAll(builtIn.names());
            List<Bundle> core = installBundlesOf(profile);
            for (Bundle bundle : core) {
                if (bundle.equals(core.get(core.size() - 1))) {
                    beforeComponents.run();
                }
                bundle.start(Bundle.START_TRANSIENT);
            }
        }
    }

    private List<Bundle> installBundlesOf(Profile wanted) throws BundleException {
        var bundles = new ArrayList<Bundle>();
        for (String name : List.copyOf(shelved)) {
            if (wanted.starts(name) && shelved.remove(name)) {
                bundles.add(requireNonNull(context).installBundle(builtIn.locationOf(name)));
            }
        }
        return bundles;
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
    public synchronized void installAll() {
        declareAllFrameworks();
        installStartingWith("");
    }

    @Override
    public synchronized void installExports() {
        DescriptorParsers.withdraw();
        declareAllFrameworks();
        installFrom(JdkBundle.LOCATION);
        for (String name : List.copyOf(shelved)) {
            if (profile.exportsFrom(name)) {
                installStartingWith(name);
            }
        }
    }

    /** A daemon checks a site's jar as the head does, and so needs to know the head's frameworks. */
    private void declareAllFrameworks() {
        try {
            for (Bundle bundle : installBundlesOf(profile == Profile.DAEMON ? Profile.ALL : profile)) {
                bundle.start(Bundle.START_TRANSIENT);
            }
        } catch (BundleException e) {
            throw damaged(e);
        }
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
            throw damaged(e);
        }
    }

    private static ProblemException damaged(BundleException e) {
        return new ProblemException(
                "the installation is damaged", String.valueOf(e.getMessage()), "unpack or build Orrery again");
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
