package io.orrery.selector.catalog;

import io.orrery.base.RawText;
import io.orrery.selector.variables.Assignment;
import io.orrery.selector.variables.BaseVariables;
import io.orrery.selector.variables.Snapshot;
import io.orrery.selector.variables.Sources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;

/**
 * Installs the jars that a site or a user has put on the component path. It starts no component. Each jar has a lock of
 * its own, so a dead mount holds up only the jobs that have it on their path.
 */
public final class ComponentPath {
    private final Catalog catalog;
    private final Map<Path, Jar> known = new ConcurrentHashMap<>();

    public ComponentPath(Catalog catalog) {
        this.catalog = catalog;
    }

    public void scan(Snapshot settings) {
        if (settings.get(BaseVariables.BUILT_IN_ONLY)) {
            return;
        }
        var jars = new ArrayList<Jar>();
        for (Path path : jarsOnPath(settings)) {
            Jar jar = known.computeIfAbsent(path, Jar::new);
            jar.install();
            jars.add(jar);
        }
        // Libraries may depend on each other, so all are installed before the first is started.
        for (Jar jar : jars) {
            LoadFailure failure = jar.startIfLibrary();
            if (failure != null) {
                failure.warnSkipped(jar.path.toString(), settings);
            }
        }
    }

    /** Each step is tried once. */
    private final class Jar {
        final Path path;
        private boolean installTried;
        private @Nullable Bundle libraryToStart;
        private @Nullable LoadFailure failure;

        Jar(Path path) {
            this.path = path;
        }

        synchronized void install() {
            if (installTried) {
                return;
            }
            installTried = true;
            try (var file = new JarFile(path.toFile())) {
                Manifest manifest = file.getManifest();
                if (manifest == null || manifest.getMainAttributes().getValue(Constants.BUNDLE_SYMBOLICNAME) == null) {
                    failure = new LoadFailure("it is not an OSGi bundle (its manifest has no Bundle-SymbolicName)");
                    return;
                }
                // Read here, and not by the OSGi framework, which may hold locks of its own meanwhile.
                install(Files.readAllBytes(path));
            } catch (ZipException e) {
                failure = new LoadFailure("it is not a jar (" + e.getMessage() + ")");
            } catch (IOException | BundleException e) {
                failure = LoadFailure.of(e);
            }
        }

        private void install(byte[] content) throws BundleException {
            try {
                Bundle bundle = catalog.install(Candidate.FROM_PATH + path, content);
                if (Candidate.declaredBy(bundle).isEmpty()
                        && bundle.getHeaders().get(Constants.FRAGMENT_HOST) == null) {
                    libraryToStart = bundle;
                }
            } catch (BundleException e) {
                // The host or a hot swap may have installed the very same jar.
                if (e.getType() != BundleException.DUPLICATE_BUNDLE_ERROR
                        || catalog.copyOf(content).isEmpty()) {
                    throw e;
                }
            }
        }

        /** Returns why the jar is of no use, if it is not. */
        synchronized @Nullable LoadFailure startIfLibrary() {
            Bundle library = libraryToStart;
            libraryToStart = null;
            if (library != null) {
                try {
                    library.start(Bundle.START_TRANSIENT);
                } catch (Throwable e) {
                    failure = LoadFailure.ofStart(path.toString(), e);
                }
            }
            return failure;
        }
    }

    private static List<Path> jarsOnPath(Snapshot settings) {
        var directories = new ArrayList<Path>();
        Snapshot.Resolved<String> path = settings.resolve(BaseVariables.COMPONENT_PATH);
        for (String directory : Sources.split(path.value(), ":")) {
            directories.add(RawText.resolve(settings.directory(), directory));
        }
        Assignment named = path.assignment();
        // A path that Open MPI's sources give is for its shared libraries, and must not hide the site's jars.
        if (directories.isEmpty() || (named != null && named.lenient())) {
            if (settings.installation().isPresent()) {
                directories.add(settings.installation().get().resolve("site"));
            }
            directories.add(settings.context().inHome(".orrery/components"));
        }
        for (String directory : Sources.split(settings.get(BaseVariables.EXTRA_PATH), ":")) {
            directories.add(RawText.resolve(settings.directory(), directory));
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
        jars.addAll(Faults.jars(settings));
        return jars;
    }
}
