package io.orrery.wireup.pmix;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import io.orrery.support.ClassPath;
import io.orrery.support.Frames;
import io.orrery.wireup.pmix.server.ServerMain;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;

/** Gives the server's JVM its classes, and JNA's, wherever the host keeps them. */
final class ServerClassPath {
    private ServerClassPath() {}

    /** Returns options for {@code java}. A jar that has to be written goes into the directory. */
    static List<String> options(Path directory) throws IOException {
        var options = new ArrayList<String>();
        String nativeDirectory = System.getProperty("jna.boot.library.path");
        if (nativeDirectory != null) {
            options.add("-Djna.boot.library.path=" + nativeDirectory);
        }
        var classPath = new LinkedHashSet<String>();
        for (Class<?> type : List.of(ServerMain.class, Frames.class, Native.class)) {
            Bundle bundle = ClassPath.holds(type) ? null : FrameworkUtil.getBundle(type);
            classPath.add(
                    bundle == null
                            ? System.getProperty("java.class.path")
                            : copy(bundle, type, directory).toString());
        }
        if (ServerMain.class.getClassLoader() == null) {
            // The JVM does not tell its boot class path, so libexec/orrery does.
            options.add("-Xbootclasspath/a:" + System.getenv("ORRERY_BOOT_CLASS_PATH"));
        }
        String archive = System.getProperty("orrery.archive", "");
        if (!archive.isEmpty() && classPath.equals(Set.of(System.getProperty("java.class.path")))) {
            options.add("-XX:SharedArchiveFile=" + archive);
        }
        // libexec/make-archive asks which classes are loaded.
        String classList = System.getenv().getOrDefault("ORRERY_CLASS_LIST", "");
        if (!classList.isEmpty()) {
            options.add("-XX:DumpLoadedClassList=" + classList + ".pmix.list");
        }
        options.addAll(List.of("-cp", String.join(":", classPath)));
        return options;
    }

    /** A bundle's location need not be a file, so the entries under the class's package are copied out. */
    private static Path copy(Bundle bundle, Class<?> type, Path directory) throws IOException {
        Path jar = directory.resolve(type.getPackageName() + ".jar");
        try (var out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
            out.setLevel(Deflater.NO_COMPRESSION);
            for (URL entry :
                    Collections.list(bundle.findEntries(type.getPackageName().replace('.', '/'), "*.*", true))) {
                String name = entry.getPath().substring(1);
                if (name.endsWith(".class") || name.contains("/" + Platform.RESOURCE_PREFIX + "/")) {
                    out.putNextEntry(new ZipEntry(name));
                    try (InputStream in = entry.openStream()) {
                        in.transferTo(out);
                    }
                }
            }
        }
        return jar;
    }
}
