package io.orrery.dvm;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.command.Invocation;
import io.orrery.command.Invoker;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Stand-ins for the interfaces that the commands use. */
public final class Doubles {
    private Doubles() {}

    /** Returns an object that answers these methods, by name, and fails the test at any other. */
    public static <T> T of(Class<T> type, Map<String, Function<Object[], Object>> methods) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    assertThat(methods).containsKey(method.getName());
                    return methods.get(method.getName()).apply(arguments);
                }));
    }

    public static Invocation invocation(String words, Map<String, String> environment, OutputStream err) {
        return new Invocation(
                "",
                List.of(words.split(" ")),
                environment,
                Path.of("/"),
                InputStream.nullInputStream(),
                OutputStream.nullOutputStream(),
                err,
                false,
                of(Invoker.class, Map.of("localPath", arguments -> arguments[0])));
    }
}
