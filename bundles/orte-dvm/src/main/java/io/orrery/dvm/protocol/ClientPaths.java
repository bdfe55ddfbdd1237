package io.orrery.dvm.protocol;

/** Translates a client's names for its own descriptors, such as the {@code /dev/fd/63} that bash makes of {@code <(...)}. */
public final class ClientPaths {
    private ClientPaths() {}

    /** Returns a path that means to any process what this one means to the process with this pid. */
    public static String of(int pid, String path) {
        return path.startsWith("/dev/") || path.startsWith("/proc/self/")
                ? path.replaceFirst("^/dev/stdin$", "/dev/fd/0")
                        .replaceFirst("^/dev/stdout$", "/dev/fd/1")
                        .replaceFirst("^/dev/stderr$", "/dev/fd/2")
                        .replaceFirst("^/(dev|proc/self)/fd/", "/proc/" + pid + "/fd/")
                : path;
    }
}
