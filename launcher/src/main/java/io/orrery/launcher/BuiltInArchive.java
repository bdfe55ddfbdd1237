package io.orrery.launcher;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.felix.framework.Logger;
import org.apache.felix.framework.cache.BundleArchive;
import org.apache.felix.framework.util.WeakZipFileFactory;
import org.osgi.framework.connect.ModuleConnector;

/**
 * Felix's record of a built-in bundle. All share one directory, which keeps nothing: making and removing two
 * directories and two files for each would take a twentieth of a short run.
 */
final class BuiltInArchive extends BundleArchive {

    private BuiltInArchive(Path shared, long id, int startLevel, String location, ModuleConnector connector)
            throws Exception {
        super(
                new Logger(),
                Map.of(),
                new WeakZipFileFactory(0),
                connector,
                shared.toFile(),
                id,
                startLevel,
                location,
                null);
    }

    static BuiltInArchive in(Path storage, long id, int startLevel, String location, ModuleConnector connector)
            throws Exception {
        // Felix writes the location there, and nothing else if the directory exists.
        Path revision = storage.resolve("version0.0");
        if (!revision.toFile().exists()) {
            Files.createDirectory(revision);
            Files.createSymbolicLink(revision.resolve("revision.location"), Path.of("/dev/null"));
        }
        return new BuiltInArchive(storage, id, startLevel, location, connector);
    }

    /** There is never an older revision to drop. */
    @Override
    public synchronized void purge() {}

    @Override
    public synchronized void closeAndDelete() {
        close();
    }
}
