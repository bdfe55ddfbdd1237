package io.orrery.topo;

import io.orrery.support.Ranges;
import java.util.BitSet;
import java.util.StringJoiner;

/**
 * What a process shares with a peer.
 *
 * @param mask 16 bits, one for each level
 */
public record Locality(int mask) {
    public static final Locality UNKNOWN = new Locality(0);

    /** The peer is on another node. */
    public static final Locality NON_LOCAL = new Locality(0x8000);

    /** The peer is the process itself. */
    public static final Locality ALL_LOCAL = new Locality(0x0fff);

    /** The cluster, the computing unit, the node and the board, and nothing more that is known. */
    public static final Locality SAME_NODE = new Locality(0x0780);

    private static final int NODE_BIT = 0x0100;

    public Locality {
        if (mask >>> 16 != 0) {
            throw new IllegalArgumentException(Integer.toHexString(mask) + " has more than 16 bits");
        }
    }

    /**
     * Returns what two processes of one node share: each level at which some one object has CPUs of both. A set that
     * is empty or covers the machine is that of an unbound process, which shares only the node.
     *
     * @param machine all of it, whatever the processes are allowed to use
     */
    public static Locality between(Topology machine, CpuSet one, CpuSet other) {
        if (!isBound(machine, one) || !isBound(machine, other)) {
            return SAME_NODE;
        }
        int mask = SAME_NODE.mask;
        for (Level level : Level.values()) {
            Level known = level == Level.CORE && machine.objects(level).isEmpty() ? Level.HWTHREAD : level;
            mask |= machine.indexesOf(known, one).intersects(machine.indexesOf(known, other)) ? bitOf(level) : 0;
        }
        return new Locality(mask);
    }

    /**
     * Returns the locality string that Open MPI ranks read from PMIx and compare, such as {@code
     * NM0:SK0:L30:L20-1:L10-1:CR0-1:HT0-3}; empty for an unbound process.
     */
    public static String stringOf(Topology machine, CpuSet cpus) {
        var fields = new StringJoiner(":");
        for (Level level : Level.values()) {
            BitSet indexes = machine.indexesOf(level, cpus);
            if (level != Level.BOARD && !indexes.isEmpty()) {
                fields.add(tagOf(level) + Ranges.format(indexes));
            }
        }
        return isBound(machine, cpus) ? fields.toString() : "";
    }

    public boolean sharesNode() {
        return (mask & NODE_BIT) != 0;
    }

    public boolean shares(Level level) {
        return (mask & bitOf(level)) != 0;
    }

    public boolean sharesNuma() {
        return shares(Level.NUMA);
    }

    public boolean sharesSocket() {
        return shares(Level.SOCKET);
    }

    public boolean sharesCore() {
        return shares(Level.CORE);
    }

    private static boolean isBound(Topology machine, CpuSet cpus) {
        return !cpus.isEmpty() && !cpus.containsAll(machine.all());
    }

    private static int bitOf(Level level) {
        return switch (level) {
            case BOARD -> 0x80;
            case NUMA -> 0x40;
            case SOCKET -> 0x20;
            case L3CACHE -> 0x10;
            case L2CACHE -> 0x08;
            case L1CACHE -> 0x04;
            case CORE -> 0x02;
            case HWTHREAD -> 0x01;
        };
    }

    private static String tagOf(Level level) {
        return switch (level) {
            case NUMA -> "NM";
            case SOCKET -> "SK";
            case CORE -> "CR";
            case HWTHREAD -> "HT";
            case BOARD, L3CACHE, L2CACHE, L1CACHE -> level.name().substring(0, 2);
        };
    }
}
