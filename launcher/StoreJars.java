import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Rewrites jars without compression, and without what no run loads. A tarball is then 4 MB smaller,
 * since gzip does far better on a whole jar than zip does on each class.
 */
final class StoreJars {
    /** JNA's libraries for other systems, and protobuf's description of itself, which is for tools. */
    private static final String UNUSED = "com/sun/jna/(?!linux-(x86-64|aarch64)/)[^/]+/(lib)?jnidispatch\\.[a-z]+"
            + "|com/google/protobuf/(DescriptorProtos|JavaFeaturesProto)\\b.*|google/protobuf/.*\\.proto";

    public static void main(String[] jars) throws IOException {
        for (String jar : jars) {
            Path stored = Path.of(jar + ".new");
            try (var in = new ZipFile(jar);
                    var out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(stored)))) {
                for (ZipEntry entry : Collections.list(in.entries())) {
                    if (!entry.getName().matches(UNUSED)) {
                        var copy = new ZipEntry(entry);
                        copy.setMethod(ZipEntry.STORED);
                        copy.setCompressedSize(entry.getSize());
                        out.putNextEntry(copy);
                        in.getInputStream(entry).transferTo(out);
                    }
                }
            }
            Files.move(stored, Path.of(jar), StandardCopyOption.REPLACE_EXISTING);
        }
    }
}
