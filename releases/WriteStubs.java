import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.Parameterizable;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.tools.ToolProvider;

/**
 * Writes the public declarations of source files as Java that compiles and does nothing.
 *
 * <p>Usage: {@code java WriteStubs.java OUTPUT_DIRECTORY CLASS_PATH SOURCE...}
 */
public final class WriteStubs {
    private static final String BODY = " { throw null; }";

    private final Elements elements;

    private WriteStubs(Elements elements) {
        this.elements = elements;
    }

    public static void main(String[] arguments) throws IOException {
        var javac = ToolProvider.getSystemJavaCompiler();
        var sources = javac.getStandardFileManager(null, null, null)
                .getJavaFileObjectsFromStrings(List.of(arguments).subList(2, arguments.length));
        var task =
                (JavacTask) javac.getTask(null, null, null, List.of("-proc:none", "-cp", arguments[1]), null, sources);
        var stubs = new WriteStubs(task.getElements());
        for (Element element : task.analyze()) {
            if (element instanceof PackageElement || isVisible(element)) {
                stubs.write(element, Path.of(arguments[0]));
            }
        }
    }

    private void write(Element element, Path root) throws IOException {
        String name = elements.getPackageOf(element).toString();
        Path folder = Files.createDirectories(root.resolve(name.replace('.', '/')));
        String header = "package " + name + ";\n";
        if (element instanceof TypeElement type) {
            if (type.getKind() == ElementKind.ANNOTATION_TYPE) {
                // The compiler prints these constants by their simple names.
                header +=
                        "\nimport static java.lang.annotation.ElementType.*;\nimport static java.lang.annotation.RetentionPolicy.*;\n";
            }
            String text = type(type).replaceAll("(java\\.lang|" + name + ")\\.(?=[A-Z])", "");
            Files.writeString(folder.resolve(type.getSimpleName() + ".java"), header + "\n" + text);
        } else {
            Files.writeString(folder.resolve("package-info.java"), annotations(element) + header);
        }
    }

    private String type(TypeElement type) {
        ElementKind kind = type.getKind();
        String keyword =
                kind == ElementKind.ANNOTATION_TYPE ? "@interface" : kind.name().toLowerCase();
        var text = new StringBuilder(
                annotations(type) + modifiers(type) + keyword + " " + type.getSimpleName() + generics(type));
        if (kind == ElementKind.RECORD) {
            text.append('('
                    + join("", type.getRecordComponents(), part -> part.asType() + " " + part.getSimpleName())
                    + ')');
        } else if (kind == ElementKind.CLASS && !type.getSuperclass().toString().equals("java.lang.Object")) {
            text.append(" extends " + type.getSuperclass());
        }
        if (kind != ElementKind.ANNOTATION_TYPE) {
            text.append(
                    join(kind.isInterface() ? " extends " : " implements ", type.getInterfaces(), Object::toString));
        }
        text.append(join(" permits ", type.getPermittedSubclasses(), Object::toString));

        var members = new ArrayList<String>();
        List<? extends Element> visible = type.getEnclosedElements().stream()
                .filter(WriteStubs::isVisible)
                .toList();
        if (kind == ElementKind.ENUM) {
            members.add(join(
                            "",
                            visible.stream()
                                    .filter(it -> it.getKind() == ElementKind.ENUM_CONSTANT)
                                    .toList(),
                            Object::toString)
                    + ";");
        } else if (kind == ElementKind.CLASS
                && ElementFilter.constructorsIn(visible).isEmpty()) {
            members.add("private " + type.getSimpleName() + "() {}");
        }
        for (Element member : visible) {
            if (member instanceof TypeElement nested) {
                members.add(type(nested).strip());
            } else if (member instanceof ExecutableElement method && !isImplied(type, method)) {
                members.add(method(type, method));
            } else if (member instanceof VariableElement field && field.getKind() == ElementKind.FIELD) {
                Object constant = field.getConstantValue();
                members.add(modifiers(field) + field.asType() + " " + field.getSimpleName() + " = "
                        + (constant == null ? "null" : elements.getConstantExpression(constant)) + ";");
            }
        }
        return text
                + (members.isEmpty()
                        ? " {}\n"
                        : " {\n" + String.join("\n", members).indent(4) + "}\n");
    }

    private String method(TypeElement owner, ExecutableElement method) {
        boolean constructor = method.getKind() == ElementKind.CONSTRUCTOR;
        String parameters = join("", method.getParameters(), it -> it.asType() + " " + it.getSimpleName());
        if (method.isVarArgs()) {
            parameters = parameters.replaceAll("\\[\\]( \\w+)$", "...$1");
        }
        String head = annotations(method) + modifiers(method) + (generics(method) + " ").stripLeading()
                + (constructor ? owner.getSimpleName() : method.getReturnType() + " " + method.getSimpleName())
                + "(" + parameters + ")" + join(" throws ", method.getThrownTypes(), Object::toString);
        if (method.getModifiers().contains(Modifier.ABSTRACT)) {
            return head + (method.getDefaultValue() == null ? "" : " default " + method.getDefaultValue()) + ";";
        }
        if (constructor && owner.getKind() == ElementKind.RECORD) {
            return head + " { this("
                    + join("", owner.getRecordComponents(), it -> "(" + it.asType() + ") (Object) null") + "); }";
        }
        return head + BODY;
    }

    /** Returns whether the compiler writes this member of a record or an enum by itself. */
    private static boolean isImplied(TypeElement owner, ExecutableElement method) {
        String name = method.getSimpleName().toString();
        if (owner.getKind() != ElementKind.RECORD) {
            return owner.getKind() == ElementKind.ENUM && name.matches("values|valueOf");
        }
        if (method.getKind() == ElementKind.CONSTRUCTOR) {
            return join("", method.getParameters(), it -> it.asType().toString())
                    .equals(join(
                            "", owner.getRecordComponents(), it -> it.asType().toString()));
        }
        return name.matches("equals|hashCode|toString")
                || owner.getRecordComponents().stream().anyMatch(part -> method.equals(part.getAccessor()));
    }

    private static boolean isVisible(Element element) {
        return element.getModifiers().contains(Modifier.PUBLIC)
                || element.getModifiers().contains(Modifier.PROTECTED);
    }

    private static String annotations(Element element) {
        return element.getAnnotationMirrors().stream()
                .map(annotation -> annotation + "\n")
                .filter(line -> !line.matches("@java\\.lang\\.(Override|SuppressWarnings).*\n"))
                .collect(Collectors.joining());
    }

    private static String modifiers(Element element) {
        var modifiers = new ArrayList<>(element.getModifiers());
        modifiers.remove(Modifier.SYNCHRONIZED);
        if (element.getKind().isInterface()
                || element.getEnclosingElement().getKind().isInterface()) {
            modifiers.remove(Modifier.ABSTRACT);
        }
        if (element.getKind() == ElementKind.ENUM || element.getKind() == ElementKind.RECORD) {
            modifiers.retainAll(List.of(Modifier.PUBLIC, Modifier.PROTECTED));
        }
        return modifiers.stream().map(modifier -> modifier + " ").collect(Collectors.joining());
    }

    private static String generics(Parameterizable element) {
        String names = join("<", element.getTypeParameters(), parameter -> {
            String bounds = parameter.getBounds().stream().map(Object::toString).collect(Collectors.joining(" & "));
            return bounds.equals("java.lang.Object") ? parameter.toString() : parameter + " extends " + bounds;
        });
        return names.isEmpty() ? "" : names + ">";
    }

    /** Returns a list with commas after a prefix, or nothing if it is empty. */
    private static <T> String join(String prefix, List<T> items, Function<T, String> text) {
        return items.isEmpty() ? "" : items.stream().map(text).collect(Collectors.joining(", ", prefix, ""));
    }
}
