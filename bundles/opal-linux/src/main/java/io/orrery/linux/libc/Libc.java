package io.orrery.linux.libc;

import com.sun.jna.FunctionMapper;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import io.orrery.base.RawText;
import io.orrery.linux.SystemError;
import io.orrery.support.ClassPath;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Map;

/** The way to glibc, and what its callers share. */
public final class Libc {
    public static final int O_RDWR = 2;
    public static final int O_NOCTTY = 0x100;
    public static final int O_NONBLOCK = 0x800;
    public static final int O_CLOEXEC = 0x80000;

    private static final String ADD_CHDIR = "posix_spawn_file_actions_addchdir_np";
    private static final String ADD_CLOSE_FROM = "posix_spawn_file_actions_addclosefrom_np";
    private static final NativeLibrary LIBRARY = open();

    /** Whether {@link Glibc#posix_spawn_file_actions_addchdir_np} may be called. It came with glibc 2.29. */
    public static final boolean HAS_ADD_CHDIR = has(ADD_CHDIR);

    /** Whether {@link Glibc#posix_spawn_file_actions_addclosefrom_np} may be called. It came with glibc 2.34. */
    public static final boolean HAS_ADD_CLOSE_FROM = has(ADD_CLOSE_FROM);

    public static final Glibc GLIBC = bind(LIBRARY);

    private static NativeLibrary open() {
        if (!Platform.isLinux() || !Platform.is64Bit()) {
            throw new UnsatisfiedLinkError("Orrery needs 64-bit Linux");
        }
        return NativeLibrary.getInstance("libc.so.6");
    }

    private static boolean has(String function) {
        try {
            LIBRARY.getFunction(function);
            return true;
        } catch (UnsatisfiedLinkError missing) {
            return false;
        }
    }

    /** Direct mapping binds all functions or none, so one that is missing gets a harmless stand-in. */
    private static NativeLibrary withStandIns() {
        FunctionMapper mapper = (library, method) -> {
            String name = method.getName();
            return (name.equals(ADD_CHDIR) || name.equals(ADD_CLOSE_FROM)) && !has(name) ? "getpid" : name;
        };
        return NativeLibrary.getInstance("libc.so.6", Map.of(Library.OPTION_FUNCTION_MAPPER, mapper));
    }

    private static Glibc bind(NativeLibrary library) {
        if (ClassPath.holds(Libc.class)) {
            Native.register(MappedGlibc.class, HAS_ADD_CHDIR && HAS_ADD_CLOSE_FROM ? library : withStandIns());
            return new MappedGlibc();
        }
        // JNA never lets go of a class that it has mapped, so a host could not unload this bundle.
        return (Glibc) Proxy.newProxyInstance(
                Libc.class.getClassLoader(),
                new Class<?>[] {Glibc.class},
                (proxy, method, arguments) ->
                        library.getFunction(method.getName()).invoke(method.getReturnType(), arguments));
    }

    private Libc() {}

    /** Returns the result of a call that gives -1 on failure. */
    public static int check(String call, int result) throws SystemError {
        if (result < 0) {
            throw error(call, Native.getLastError());
        }
        return result;
    }

    public static SystemError error(String call, int errno) {
        return new SystemError(GLIBC.strerror(errno) + " (" + call + ")", errno);
    }

    public static byte[] cString(String text) {
        byte[] bytes = RawText.encode(text);
        return Arrays.copyOf(bytes, bytes.length + 1);
    }
}
