package io.orrery.topo;

import java.util.Locale;

/** A kind of object in a machine. */
public enum Level {
    BOARD,
    NUMA,
    SOCKET,
    L3CACHE,
    L2CACHE,
    L1CACHE,
    CORE,
    HWTHREAD;

    /** Returns the word by which users name it. */
    public String keyword() {
        return name().toLowerCase(Locale.ROOT);
    }
}
