package io.orrery.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The JVM's own lambdas are the oracle. */
class LambdasTest {
    /** Each way to capture, to call and to convert. */
    public static final class Samples implements Supplier<List<Object>> {
        private final List<Object> results = new ArrayList<>();

        private interface Greeter {
            private String word() {
                return "hello";
            }

            default Supplier<String> later() {
                return this::word;
            }
        }

        private final class Inner implements Greeter {
            long ofOuter() {
                return Stream.of(1)
                        .map(one -> twice(results.size() + one))
                        .toList()
                        .get(0);
            }
        }

        private static long twice(long number) {
            return 2 * number;
        }

        @Override
        @SuppressWarnings({"unchecked", "rawtypes"})
        public List<Object> get() {
            long wide = results.size() + (1L << 40);
            double half = results.size() + 0.5;
            results.add(((LongBinaryOperator) (a, b) -> a - b + wide + (long) (4 * half)).applyAsLong(7, 3));
            results.add(((Function<Integer, Object>) Samples::twice).apply(21));
            results.add(((ToLongFunction<Character>) Samples::twice).applyAsLong('a'));
            results.add(((ToDoubleFunction<String>) String::length).applyAsDouble("four"));
            results.add(
                    ((ToLongFunction<Map.Entry<String, Long>>) Map.Entry::getValue).applyAsLong(Map.entry("a", 5L)));
            results.add(((DoubleSupplier) results::size).getAsDouble());
            results.add(((IntFunction<String>) Long::toString).apply(9));
            results.add(((BiFunction<String, Integer, Character>) String::charAt).apply("xyz", 1));
            results.add(((Function<String, StringBuilder>) StringBuilder::new)
                    .apply("made")
                    .toString());
            results.add(((IntFunction<int[]>) int[]::new).apply(3).length);
            ((Consumer<Object>) results::add).accept("result dropped");
            ((Consumer<Integer>) Samples::twice).accept(1);
            results.add(new Inner().ofOuter());
            results.add(new Inner().later().get());
            results.add(((Supplier<String> & Serializable) () -> "left alone").get());
            try {
                ((Consumer) (Consumer<String>) results::add).accept(1);
            } catch (ClassCastException expected) {
                results.add("checked");
            }
            return results;
        }
    }

    private static Map<String, byte[]> classFiles() throws IOException {
        var entries = new HashMap<String, byte[]>();
        for (Class<?> type : LambdasTest.class.getNestMembers()) {
            String name = type.getName().replace('.', '/') + ".class";
            try (InputStream in = type.getResourceAsStream("/" + name)) {
                entries.put(name, in.readAllBytes());
            }
        }
        return entries;
    }

    @Test
    void theClassesDoWhatTheLambdasDid() throws Exception {
        Map<String, byte[]> entries = classFiles();
        Lambdas.replaceIn(entries);
        var loaded = new ArrayList<String>();
        var loader = new ClassLoader(null) {
            @Override
            protected Class<?> findClass(String name) {
                loaded.add(name);
                byte[] content = entries.get(name.replace('.', '/') + ".class");
                return defineClass(name, content, 0, content.length);
            }
        };

        var rewritten = (Supplier<?>)
                loader.loadClass(Samples.class.getName()).getConstructor().newInstance();

        assertThat(rewritten.get()).isEqualTo(new Samples().get());
        assertThat(loaded).filteredOn(name -> name.contains("$Closure")).hasSize(15);
    }
}
