package io.orrery.selector;

import io.orrery.base.RawText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipException;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;

/** Installs the jars that a site or a user has put on the component path. It starts no component. */
final class ComponentPath {
    private final BundleContext context;
    private final Set<Long> installedBundles = ConcurrentHashMap.newKeySet();

    /** Each jar is tried once: the reason why it failed, or nothing. */
    private final Map<Path, Optional<String>> tried = new HashMap<>();

    ComponentPath(BundleContext context) {
        this.context = context;
    }

    boolean installed(Bundle bundle) {
        return installedBundles.contains(bundle.getBundleId());
    }

    synchronized void scan(Snapshot settings) {
        if (settings.get(BaseVariables.BUILT_IN_ONLY)) {
            return;
        }
        List<Path> jars = jars(settings);
        var fresh = new LinkedHashMap<Path, Bundle>();
        for (Path jar : jars) {
            if (tried.putIfAbsent(jar, Optional.empty()) == null) {
                try {
                    fresh.put(jar, install(jar));
                } catch (LoadFailure e) {
                    tried.put(jar, Optional.of(e.reason()));
                }
            }
        }
        // Libraries and the services that components refer to may depend on each other, so all are installed first.
        for (Map.Entry<Path, Bundle> entry : fresh.entrySet()) {
            Bundle bundle = entry.getValue();
            try {
                if (Catalog.promisesOf(bundle).isEmpty() && bundle.getHeaders().get(Constants.FRAGMENT_HOST) == null) {
                    bundle.start(Bundle.START_TRANSIENT);
                }
            } catch (BundleException e) {
                tried.put(entry.getKey(), Optional.of(LoadFailure.of(e).reason()));
            }
        }
        for (Path jar : jars) {
            Optional<String> failure = tried.getOrDefault(jar, Optional.empty());
            if (failure.isPresent() && settings.get(BaseVariables.SHOW_LOAD_ERRORS)) {
                settings.warn("skipped " + jar + ": " + failure.get());
            }
        }
    }

    private Bundle install(Path jar) throws LoadFailure {
        try (var file = new JarFile(jar.toFile())) {
            Manifest manifest = file.getManifest();
            if (manifest == null || manifest.getMainAttributes().getValue(Constants.BUNDLE_SYMBOLICNAME) == null) {
                throw new LoadFailure("it is not an OSGi bundle (its manifest has no Bundle-SymbolicName)");
            }
            Bundle bundle = SiteJars.install(context, "file:" + jar, Files.newInputStream(jar));
            installedBundles.add(bundle.getBundleId());
            return bundle;
        } catch (ZipException e) {
            throw new LoadFailure("it is not a jar (" + e.getMessage() + ")");
        } catch (IOException | BundleException e) {
            throw LoadFailure.of(e);
        }
    }

    private static List<Path> jars(Snapshot settings) {
        var directories = new ArrayList<Path>();
        Snapshot.Resolved<String> path = settings.resolve(BaseVariables.COMPONENT_PATH);
        for (String directory : Sources.split(path.value(), ":")) {
            directories.add(RawText.resolve(settings.directory(), directory));
        }
        Assignment named = path.assignment();
        // Open MPI's own path holds shared libraries, and must not hide the site's jars.
        if (directories.isEmpty() || (named != null && named.lenient())) {
            if (settings.installation().isPresent()) {
                directories.add(settings.installation().get().resolve("site"));
            }
            directories.add(settings.surroundings().inHome(".orrery/components"));
        }
        var jars = new ArrayList<Path>();
        for (Path directory : directories) {
            String[] names = directory.toFile().list();
            for (String name : names == null ? Set.<String>of() : new TreeSet<>(List.of(names))) {
                if (name.endsWith(".jar")) {
                    jars.add(directory.resolve(name));
                }
            }
        }
        return jars;
    }
}
