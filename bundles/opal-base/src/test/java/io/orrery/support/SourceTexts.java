package io.orrery.support;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** The texts in the sources of the bundles, as the compiler parses them. */
final class SourceTexts {
    /** Stands for whatever in a text is not a literal. */
    static final String VALUE = "7";

    /** @param call the method or class that it is an argument of, or empty; and {@code position} says which one */
    record Text(String bundle, String file, String words, String call, int position) {}

    private final List<Text> texts = new ArrayList<>();

    private SourceTexts() {}

    /** Returns those of the files whose paths below {@code bundles} match, without the help of variables. */
    static List<Text> of(String paths) throws IOException {
        Path root = Path.of("").toAbsolutePath();
        while (!Files.isDirectory(root.resolve("bundles"))) {
            root = root.getParent();
        }
        Path bundles = root.resolve("bundles");
        var found = new SourceTexts();
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (Stream<Path> all = Files.walk(bundles);
                StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            List<Path> sources = all.filter(file -> file.toString().matches(".*/src/main/.*\\.java"))
                    .filter(file -> bundles.relativize(file).toString().matches(paths))
                    .toList();
            var task = (JavacTask)
                    compiler.getTask(null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
            for (CompilationUnitTree unit : task.parse()) {
                found.new Collector(Path.of(unit.getSourceFile().getName())).scan(new TreePath(unit), null);
            }
        }
        return found.texts;
    }

    private final class Collector extends TreePathScanner<Void, Void> {
        private final String bundle;
        private final String file;

        Collector(Path source) {
            bundle = source.toString().replaceFirst(".*/bundles/([^/]+)/.*", "$1");
            file = source.getFileName().toString();
        }

        @Override
        public Void visitVariable(VariableTree field, Void unused) {
            return String.valueOf(field.getType()).startsWith("Variable<") ? null : super.visitVariable(field, null);
        }

        @Override
        public Void scan(Tree tree, Void unused) {
            if (tree != null && isText(tree) && !isText(getCurrentPath().getLeaf())) {
                Tree parent = getCurrentPath().getLeaf();
                for (String words : readings(tree)) {
                    texts.add(
                            parent instanceof NewClassTree made
                                    ? new Text(
                                            bundle,
                                            file,
                                            words,
                                            made.getIdentifier().toString(),
                                            made.getArguments().indexOf(tree))
                                    : new Text(bundle, file, words, "", -1));
                }
            }
            return super.scan(tree, null);
        }
    }

    private static boolean isText(Tree tree) {
        return switch (tree.getKind()) {
            case STRING_LITERAL, PLUS, PARENTHESIZED, CONDITIONAL_EXPRESSION -> true;
            default -> false;
        };
    }

    /** Returns one for each way that the expression's conditions can go. */
    private static List<String> readings(Tree tree) {
        if (tree instanceof LiteralTree literal && literal.getValue() instanceof String words) {
            return List.of(words);
        }
        if (tree instanceof ParenthesizedTree inner) {
            return readings(inner.getExpression());
        }
        if (tree instanceof ConditionalExpressionTree choice) {
            return Stream.of(choice.getTrueExpression(), choice.getFalseExpression())
                    .flatMap(branch -> readings(branch).stream())
                    .toList();
        }
        if (tree instanceof BinaryTree sum && tree.getKind() == Tree.Kind.PLUS) {
            return readings(sum.getLeftOperand()).stream()
                    .flatMap(left -> readings(sum.getRightOperand()).stream().map(left::concat))
                    .toList();
        }
        return List.of(VALUE);
    }
}
