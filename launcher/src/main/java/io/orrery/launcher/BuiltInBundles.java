package io.orrery.launcher;

import org.osgi.framework.BundleException;
import java.util.TreeSet;

import static java.util.Objects.requireNonNull;

import io.orrery.mca.McaComponent;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.osgi.framework.Constants;
import org.osgi.framework.connect.ConnectContent;
import org.osgi.framework.connect.ConnectModule;
import org.osgi.framework.connect.ModuleConnector;

/**
 * Presents the distribution's own jars to Felix as bundles, while their classes stay on the class path (OSGi Connect).
 * Only there can the JVM's class archive hold them, lambdas included. A site's jars are ordinary bundles.
 */
final class BuiltInBundles implements ModuleConnector {
    private final Path directory;
    private final Set<String> names = new TreeSet<>();

    BuiltInBundles(Path directory) {
        this.directory = directory;
        for (String name : Objects.requireNonNullElse(directory.toFile().list(), new String[0])) {
            if (name.endsWith(".jar")) {
                names.add(name);
            }
        }
    }

    /** Returns the names of the jars. */
    Set<String> names() {
        return names;
    }

    String locationOf(String name) {
        return directory + "/" + name;
    }

    @Override
    public void initialize(File storage, Map<String, String> configuration) {}

    @Override
    public Optional<ConnectModule> connect(String location) throws BundleException {
        try {
            return location.startsWith(directory + "/") ? Optional.of(new Content(new JarFile(location, false))) : Optional.empty();
        } catch (IOException e) {
            throw new BundleException("cannot read " + location, e);
        }
    }

    @Override
    public Optional<org.osgi.framework.BundleActivator> newBundleActivator() {
        return Optional.empty();
    }

    /** The jar stays open for the life of the process, as it does for the class loader. */
    private static final class Content implements ConnectModule, ConnectContent {
        private final JarFile jar;
        private final Map<String, String> headers = new HashMap<>();

        Content(JarFile jar) throws IOException {
            this.jar = jar;
            for (Map.Entry<Object, Object> header :
                    jar.getManifest().getMainAttributes().entrySet()) {
                headers.put(header.getKey().toString(), header.getValue().toString());
            }
        }

        @Override
        public ConnectContent getContent() {
            return this;
        }

        @Override
        public Optional<Map<String, String>> getHeaders() {
            return Optional.of(headers);
        }

        @Override
        public Iterable<String> getEntries() {
            var names = new ArrayList<String>();
            for (JarEntry entry : Collections.list(jar.entries())) {
                names.add(entry.getName());
            }
            return names;
        }

        @Override
        public Optional<ConnectContent.ConnectEntry> getEntry(String path) {
            ZipEntry entry = jar.getEntry(path);
            return entry == null ? Optional.empty() : Optional.of(new Entry(jar, entry));
        }

        @Override
        public Optional<ClassLoader> getClassLoader() {
            return Optional.of(ClassLoader.getSystemClassLoader());
        }

        @Override
        public void open() {}

        @Override
        public void close() {}
    }

    private record Entry(JarFile jar, ZipEntry entry) implements ConnectContent.ConnectEntry {
        @Override
        public String getName() {
            return entry.getName();
        }

        @Override
        public long getContentLength() {
            return entry.getSize();
        }

        @Override
        public long getLastModified() {
            // Converting the entry's own time would load the time zones.
            return 0;
        }

        @Override
        public InputStream getInputStream() throws IOException {
            return jar.getInputStream(entry);
        }
    }
}
