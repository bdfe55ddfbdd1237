package io.orrery.linux.libc;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import io.orrery.base.RawText;
import io.orrery.linux.SystemError;
import java.lang.reflect.Proxy;
import java.util.Arrays;

/** The way to glibc, and what its callers share. */
public final class Libc {
    public static final int O_RDWR = 2;
    public static final int O_NOCTTY = 0x100;
    public static final int O_NONBLOCK = 0x800;
    public static final int O_CLOEXEC = 0x80000;

    public static final Glibc GLIBC = bind();

    private static Glibc bind() {
        if (!Platform.isLinux() || !Platform.is64Bit()) {
            throw new UnsatisfiedLinkError("Orrery needs 64-bit Linux");
        }
        NativeLibrary library = NativeLibrary.getInstance("libc.so.6");
        ClassLoader loader = Libc.class.getClassLoader();
        if (loader == ClassLoader.getSystemClassLoader()) {
            Native.register(MappedGlibc.class, library);
            return new MappedGlibc();
        }
        // JNA never lets go of a class that it has mapped, so a host could not unload this bundle.
        return (Glibc) Proxy.newProxyInstance(
                loader,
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
