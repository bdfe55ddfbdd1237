package io.orrery.launcher;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.felix.framework.Logger;
import org.apache.felix.framework.cache.BundleArchive;
import org.apache.felix.framework.cache.BundleCache;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Constants;
import org.osgi.framework.connect.ModuleConnector;

/** Felix's bundle cache, which lets Felix start before its directory exists. The first bundle waits for that. */
final class DeferredCache extends BundleCache {
    private final Map<String, String> configuration;
    private final Storage storage;
    private final BuiltInBundles builtIn;

    private DeferredCache(Map<String, String> configuration, Storage storage, BuiltInBundles builtIn) throws Exception {
        super(new Logger(), configuration);
        this.configuration = configuration;
        this.storage = storage;
        this.builtIn = builtIn;
    }

    static DeferredCache in(Storage storage, BuiltInBundles builtIn) throws IOException {
        try {
            // The constructor would create a directory that is missing, so it is shown a path that exists.
            return new DeferredCache(
                    new ConcurrentHashMap<>(
                            Map.of(Constants.FRAMEWORK_STORAGE, "/dev/null", CACHE_LOCKING_PROP, "false")),
                    storage,
                    builtIn);
        } catch (Exception e) {
            throw new IOException(e);
        }
    }

    @Override
    public BundleArchive[] getArchives(ModuleConnector connector) {
        return new BundleArchive[0];
    }

    /** Felix keeps only the next bundle id there, which nothing needs after this run. */
    @Override
    public File getSystemBundleDataFile(String name) {
        return new File("/dev/null");
    }

    @Override
    public BundleArchive create(
            long id, int startLevel, String location, @Nullable InputStream content, ModuleConnector connector)
            throws Exception {
        Path directory = storage.await();
        configuration.put(Constants.FRAMEWORK_STORAGE, directory.toString());
        // A bundle that is installed as the process exits must not bring the directory back.
        synchronized (storage) {
            return content == null && builtIn.has(location)
                    ? BuiltInArchive.in(directory, id, startLevel, location, connector)
                    : super.create(id, startLevel, location, content, connector);
        }
    }
}
