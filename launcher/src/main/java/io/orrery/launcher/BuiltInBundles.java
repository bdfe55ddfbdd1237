package io.orrery.launcher;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.connect.ConnectContent;
import org.osgi.framework.connect.ConnectModule;
import org.osgi.framework.connect.ModuleConnector;

/**
 * Presents the distribution's own jars to Felix as bundles, while their classes stay on the class path (OSGi Connect).
 * Only there can the JVM's class archive hold them, lambdas included. A site's jars are ordinary bundles.
 */
final class BuiltInBundles implements ModuleConnector {
    private final SortedMap<String, String> locationByName = new TreeMap<>();

    private BuiltInBundles() {}

    static BuiltInBundles in(Path directory) {
        var bundles = new BuiltInBundles();
        for (String name : Objects.requireNonNullElse(directory.toFile().list(), new String[0])) {
            if (name.endsWith(".jar")) {
                bundles.locationByName.put(name, directory + "/" + name);
            }
        }
        return bundles;
    }

    /** Finds Orrery's bundles, and Declarative Services, among a program's own jars. */
    static BuiltInBundles onClassPath() throws IOException {
        var bundles = new BuiltInBundles();
        for (URL manifest :
                Collections.list(BuiltInBundles.class.getClassLoader().getResources(JarFile.MANIFEST_NAME))) {
            if (manifest.openConnection() instanceof JarURLConnection jar) {
                String name =
                        Objects.requireNonNullElse(jar.getMainAttributes().getValue(Constants.BUNDLE_SYMBOLICNAME), "");
                if (name.startsWith("io.orrery.") || name.equals("org.apache.felix.scr")) {
                    bundles.locationByName.put(
                            name.replace("io.orrery.", "") + "-",
                            jar.getJarFile().getName());
                }
            }
        }
        return bundles;
    }

    /** Returns the distribution that the jars are in, if they are in one, so that its site's settings apply. */
    Optional<Path> installation() {
        return locationByName.values().stream()
                .findFirst()
                .map(jar -> Path.of(jar).toAbsolutePath().resolveSibling("..").normalize())
                .filter(home -> Files.exists(home.resolve("bin/orrery")));
    }

    /** Returns the names of the jars, each of which starts with its artifact's and a dash. */
    Set<String> names() {
        return locationByName.keySet();
    }

    boolean has(String location) {
        return locationByName.containsValue(location);
    }

    String locationOf(String name) {
        return requireNonNull(locationByName.get(name));
    }

    @Override
    public void initialize(File storage, Map<String, String> configuration) {}

    @Override
    public Optional<ConnectModule> connect(String location) throws BundleException {
        if (location.equals(JdkBundle.LOCATION)) {
            return Optional.of(new JdkBundle());
        }
        try {
            return has(location) ? Optional.of(new Content(new JarFile(location, false))) : Optional.empty();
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
        private static final String DESCRIPTIONS = "Service-Component";

        /**
         * The headers that Felix gets. It sees no requirements: with one class loader for all, no wire is ever followed,
         * and the distribution always has what its bundles need.
         */
        private static final List<String> HEADERS = List.of(
                Constants.BUNDLE_MANIFESTVERSION,
                Constants.BUNDLE_SYMBOLICNAME,
                Constants.BUNDLE_VERSION,
                Constants.BUNDLE_ACTIVATOR,
                Constants.EXPORT_PACKAGE,
                Constants.PROVIDE_CAPABILITY,
                DESCRIPTIONS);

        private final JarFile jar;
        private final Map<String, String> headers = new HashMap<>();

        Content(JarFile jar) throws IOException {
            this.jar = jar;
            Attributes manifest = jar.getManifest().getMainAttributes();
            for (String name : HEADERS) {
                String value = manifest.getValue(name);
                if (value != null) {
                    headers.put(name, withoutUses(value));
                }
            }
        }

        /** With one class loader for all, these constraints always hold, and checking them is most of a resolution. */
        private static String withoutUses(String header) {
            String directive = ";uses:=\"";
            var kept = new StringBuilder(header);
            for (int at = kept.indexOf(directive); at >= 0; at = kept.indexOf(directive, at)) {
                kept.delete(at, kept.indexOf("\"", at + directive.length()) + 1);
            }
            return kept.toString();
        }

        @Override
        public ConnectContent getContent() {
            return this;
        }

        @Override
        public Optional<Map<String, String>> getHeaders() {
            return Optional.of(headers);
        }

        /** Only Declarative Services lists entries. It does so for each component, to find its description. */
        @Override
        public Iterable<String> getEntries() {
            String descriptions = headers.get(DESCRIPTIONS);
            return descriptions == null ? List.of() : List.of(descriptions.split(","));
        }

        @Override
        public Optional<ConnectContent.ConnectEntry> getEntry(String path) {
            ZipEntry entry = jar.getEntry(path);
            return entry == null ? Optional.empty() : Optional.of(new Entry(jar, entry));
        }

        @Override
        public Optional<ClassLoader> getClassLoader() {
            return Optional.of(BuiltInBundles.class.getClassLoader());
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
