package io.orrery.launcher;

import java.lang.module.ModuleDescriptor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.osgi.framework.Constants;
import org.osgi.framework.connect.ConnectContent;
import org.osgi.framework.connect.ConnectModule;

/** Exports all of the JDK, for a site's jars. Felix would do so itself, at a cost to every start. */
final class JdkBundle implements ConnectModule, ConnectContent {
    static final String LOCATION = "orrery:jdk";

    @Override
    public Optional<Map<String, String>> getHeaders() {
        var packages = new StringJoiner(";");
        for (Module module : ModuleLayer.boot().modules()) {
            for (ModuleDescriptor.Exports export : module.getDescriptor().exports()) {
                if (!export.isQualified()) {
                    packages.add(export.source());
                }
            }
        }
        return Optional.of(Map.of(
                Constants.BUNDLE_MANIFESTVERSION, "2",
                Constants.BUNDLE_SYMBOLICNAME, "jdk",
                Constants.EXPORT_PACKAGE, packages.toString()));
    }

    @Override
    public Optional<ClassLoader> getClassLoader() {
        return Optional.of(ClassLoader.getPlatformClassLoader());
    }

    @Override
    public ConnectContent getContent() {
        return this;
    }

    @Override
    public Iterable<String> getEntries() {
        return List.of();
    }

    @Override
    public Optional<ConnectContent.ConnectEntry> getEntry(String path) {
        return Optional.empty();
    }

    @Override
    public void open() {}

    @Override
    public void close() {}
}
