package io.orrery.support;

import java.util.List;

/** The resource limits of a Linux process. */
public final class ResourceLimits {
    /** In the order of their numbers, as prlimit names them. */
    public static final List<String> NAMES = List.of(
            "cpu",
            "fsize",
            "data",
            "stack",
            "core",
            "rss",
            "nproc",
            "nofile",
            "memlock",
            "as",
            "locks",
            "sigpending",
            "msgqueue",
            "nice",
            "rtprio",
            "rttime");

    /** As a value: no limit. */
    public static final long UNLIMITED = -1;

    private ResourceLimits() {}
}
