package io.orrery.topo;

public enum Level {
    BOARD, NUMA, SOCKET, L3CACHE, L2CACHE, L1CACHE, CORE, HWTHREAD;
    public String keyword() { throw null; }
}
