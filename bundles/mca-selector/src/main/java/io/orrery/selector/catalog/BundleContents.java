package io.orrery.selector.catalog;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Arrays;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;

/** Tells a second copy of a bundle from another build that has the same name and version. */
final class BundleContents {
    private BundleContents() {}

    /** Returns whether the jar has a manifest, and the bundle has each of the jar's files. */
    static boolean match(Bundle bundle, byte[] jar) {
        boolean hasManifest = false;
        try (var files = new ZipInputStream(new ByteArrayInputStream(jar))) {
            for (ZipEntry file; (file = files.getNextEntry()) != null; ) {
                if (!file.isDirectory() && !isSame(bundle.getEntry(file.getName()), files)) {
                    return false;
                }
                hasManifest |= file.getName().equals(JarFile.MANIFEST_NAME);
            }
            return hasManifest;
        } catch (IOException | IllegalArgumentException | IllegalStateException damagedOrUninstalled) {
            return false;
        }
    }

    private static boolean isSame(@Nullable URL installed, InputStream offered) throws IOException {
        if (installed == null) {
            return false;
        }
        try (InputStream in = installed.openStream()) {
            byte[] bytes = in.readAllBytes();
            return Arrays.equals(bytes, offered.readNBytes(bytes.length + 1));
        }
    }
}
