package io.orrery.tuning;

import java.util.LinkedHashMap;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Replaces each lambda by a {@link Closure}. The JVM links a lambda in the interpreter when it is first reached, even from a
 * class archive, which would take a fifth of a cold start. A class is quicker to load, and another thread can do it.
 */
final class Lambdas {
    private static final String CLASS = ".class";

    private Lambdas() {}

    /** @param entries a jar's files by name, to which the new classes are added */
    static void replaceIn(Map<String, byte[]> entries) {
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
