package io.orrery.itests;

import static japicmp.model.JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_TO_CLASS;
import static japicmp.model.JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChange;
import japicmp.model.JApiCompatibilityChangeType;
import japicmp.model.JApiConstructor;
import japicmp.model.JApiField;
import japicmp.model.JApiMethod;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import javassist.CtClass;
import javassist.CtMember;
import javassist.Modifier;
import org.osgi.annotation.versioning.ProviderType;

/** Finds what would break a program, in source or in binary. To japicmp's rules it adds generics, records and OSGi's roles. */
final class ApiBreaks {
    private static final Set<JApiCompatibilityChangeType> ADDED =
            Set.of(METHOD_ADDED_TO_INTERFACE, METHOD_ABSTRACT_ADDED_TO_CLASS);

    private ApiBreaks() {}

    /** Returns a line for each break of a type that the older jars have. */
    static List<String> between(List<Path> older, List<Path> newer) {
        var options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        // The jars' internal classes extend those of libraries.
        options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
        var breaks = new ArrayList<String>();
        for (JApiClass type : new JarArchiveComparator(options).compare(archives(older), archives(newer))) {
            if (type.getOldClass().isPresent()) {
                addBreaks(type, type.getOldClass().get(), breaks);
            }
        }
        return breaks;
    }

    private static void addBreaks(JApiClass type, CtClass released, List<String> breaks) {
        String name = type.getFullyQualifiedName();
        add(name, type, breaks);
        add(name, type.getSuperclass(), breaks);
        type.getInterfaces().forEach(parent -> add(name + " as " + parent.getFullyQualifiedName(), parent, breaks));
        for (JApiField field : type.getFields()) {
            String where = name + "." + field.getName();
            add(where, field, breaks);
            addGenerics(
                    where,
                    field.getOldFieldOptional(),
                    field.getNewFieldOptional(),
                    CtMember::getGenericSignature,
                    breaks);
        }
        for (JApiConstructor constructor : type.getConstructors()) {
            String where = name + ".new";
            add(where, constructor, breaks);
            addGenerics(
                    where,
                    constructor.getOldConstructor(),
                    constructor.getNewConstructor(),
                    CtMember::getGenericSignature,
                    breaks);
        }
        for (JApiMethod method : type.getMethods()) {
            if (mayBeAdded(method, released)) {
                method.getCompatibilityChanges().removeIf(change -> ADDED.contains(change.getType()));
            }
            String where = name + "." + method.getName();
            add(where, method, breaks);
            addGenerics(where, method.getOldMethod(), method.getNewMethod(), CtMember::getGenericSignature, breaks);
        }
        // A record pattern names every component, so keeping the old constructor is not enough.
        if (released.getClassFile2().getSuperclass().equals(Record.class.getName())
                && !componentsOf(released)
                        .equals(type.getNewClass().map(ApiBreaks::componentsOf).orElse(List.of()))) {
            breaks.add(name + ": RECORD_COMPONENTS_CHANGED");
        }
    }

    /** Only Orrery implements a provider type, and nobody has to give an annotation's element that has a default. */
    private static boolean mayBeAdded(JApiMethod method, CtClass released) {
        return released.hasAnnotation(ProviderType.class)
                || method.getNewMethod()
                        .map(added -> added.getMethodInfo2().getAttribute("AnnotationDefault"))
                        .isPresent();
    }

    private static void add(String where, JApiCompatibility element, List<String> breaks) {
        for (JApiCompatibilityChange change : element.getCompatibilityChanges()) {
            if (!change.isBinaryCompatible() || !change.isSourceCompatible()) {
                breaks.add(where + ": " + change.getType());
            }
        }
    }

    private static <T> void addGenerics(
            String where, Optional<T> older, Optional<T> newer, Function<T, String> signature, List<String> breaks) {
        Optional<String> then = older.map(signature);
        if (then.isPresent() && newer.isPresent() && !then.equals(newer.map(signature))) {
            breaks.add(where + ": GENERICS_CHANGED");
        }
    }

    private static List<String> componentsOf(CtClass type) {
        return Stream.of(type.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .map(field -> field.getName() + field.getSignature())
                .toList();
    }

    private static List<JApiCmpArchive> archives(List<Path> jars) {
        return jars.stream().map(jar -> new JApiCmpArchive(jar.toFile(), "0")).toList();
    }
}
