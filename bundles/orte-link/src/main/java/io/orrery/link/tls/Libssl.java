package io.orrery.link.tls;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import io.orrery.support.ClassPath;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.Map;

/** OpenSSL 1.1.1 or 3, through JNA. Its pointers are longs. libcrypto's functions are found through libssl. */
final class Libssl {
    private static final int RTLD_LAZY_LOCAL = 1;
    private static final long VERSION_1_1_1 = 0x10101000;
    private static final long INIT_NO_ATEXIT = 0x80000;

    private final NativeLibrary library;
    private final RecordCalls recordCalls;

    /** @throws UnsatisfiedLinkError if it cannot be loaded, or is too old for TLS 1.3 */
    Libssl(String name) throws IOException {
        library = load(name);
        if (callLong("OpenSSL_version_num") < VERSION_1_1_1) {
            throw new UnsatisfiedLinkError("it is " + version());
        }
        // Its clean-up at exit would free what another thread of the JVM may still use.
        require("OPENSSL_init_ssl", INIT_NO_ATEXIT, 0L);
        recordCalls = bind(name, library);
    }

    private static RecordCalls bind(String name, NativeLibrary library) {

        // JNA never lets go of a class that it has mapped, so a host could not unload this bundle.
        if (ClassPath.holds(RecordCalls.class)
                && TlsContext.USUAL_LIBRARIES.contains(name)
                && name.equals(RecordCalls.Mapped.LIBRARY)) {
            return new RecordCalls.Mapped();
        }
        return (RecordCalls) Proxy.newProxyInstance(
                RecordCalls.class.getClassLoader(),
                new Class<?>[] {RecordCalls.class},
                (proxy, method, arguments) ->
                        library.getFunction(method.getName()).invoke(method.getReturnType(), arguments));
    }

    static NativeLibrary load(String name) {
        return NativeLibrary.getInstance(name, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY_LOCAL));
    }

    RecordCalls recordCalls() {
        return recordCalls;
    }

    String version() {
        return library.getFunction("OpenSSL_version").invokeString(new Object[] {0}, false);
    }

    int callInt(String name, Object... arguments) {
        return library.getFunction(name).invokeInt(arguments);
    }

    void call(String name, Object... arguments) {
        library.getFunction(name).invokeVoid(arguments);
    }

    long callLong(String name, Object... arguments) {
        return library.getFunction(name).invokeLong(arguments);
    }

    /** Calls a function that returns 1 for success. */
    void require(String name, Object... arguments) throws IOException {
        if (callInt(name, arguments) <= 0) {
            throw failure(name + " failed");
        }
    }

    /** Calls a function that returns a pointer, which is null for a failure. */
    long create(String name, Object... arguments) throws IOException {
        long pointer = callLong(name, arguments);
        if (pointer == 0) {
            throw failure(name + " failed");
        }
        return pointer;
    }

    /** Returns this thread's first error, and forgets them all, since they would be taken for another session's. */
    IOException failure(String otherwise) {
        String reason = library.getFunction("ERR_reason_error_string")
                .invokeString(new Object[] {callLong("ERR_get_error")}, false);
        call("ERR_clear_error");
        return new IOException(reason == null ? otherwise : reason);
    }
}
