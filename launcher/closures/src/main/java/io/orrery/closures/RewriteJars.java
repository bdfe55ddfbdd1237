package io.orrery.closures;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Replaces each lambda in Orrery's own classes by a {@link Closure}. Other projects' jars stay as they are. */
public final class RewriteJars {
    private static final String CLASS = ".class";

    private RewriteJars() {}

    /** @param directories their jars are rewritten in place */
    public static void main(String[] directories) throws IOException {
        for (String directory : directories) {
            try (DirectoryStream<Path> jars = Files.newDirectoryStream(Path.of(directory), "*.jar")) {
                for (Path jar : jars) {
                    rewrite(jar);
                }
            }
        }
    }

    private static void rewrite(Path jar) throws IOException {
        var entries = new LinkedHashMap<String, byte[]>();
        try (var in = new ZipFile(jar.toFile())) {
            if (in.getEntry("io/orrery/") == null) {
                return;
            }
            for (ZipEntry entry : Collections.list(in.entries())) {
                entries.put(entry.getName(), in.getInputStream(entry).readAllBytes());
            }
        }
        replaceLambdas(entries);
        try (var out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                out.putNextEntry(new ZipEntry(entry.getKey()));
                out.write(entry.getValue());
            }
        }
    }

    /** @param entries a jar's files by name, to which the new classes are added */
    static void replaceLambdas(Map<String, byte[]> entries) {
        var classes = new LinkedHashMap<String, ClassNode>();
        entries.forEach((name, content) -> {
            if (name.endsWith(CLASS)) {
                var type = new ClassNode();
                new ClassReader(content).accept(type, 0);
                classes.put(type.name, type);
            }
        });
        for (ClassNode type : classes.values()) {
            replaceIn(type, classes.getOrDefault(type.nestHostClass, type), entries);
        }
        for (ClassNode type : classes.values()) {
            var out = new ClassWriter(0);
            type.accept(out);
            entries.put(type.name + CLASS, out.toByteArray());
        }
    }

    private static void replaceIn(ClassNode type, ClassNode nestHost, Map<String, byte[]> entries) {
        int count = 0;
        for (MethodNode method : type.methods) {
            // The names of local variables would be in the class archive, and so in each daemon's memory.
            method.localVariables = null;
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof InvokeDynamicInsnNode site && Closure.canReplace(site)) {
                    String name = type.name + "$Closure" + count++;
                    var closure = new Closure(name, site);
                    method.instructions.set(site, closure.creation());
                    nestHost.visitNestMember(name);
                    entries.put(name + CLASS, closure.toClassFile(type.version, nestHost.name));
                }
            }
        }
    }
}
