package io.orrery.head.ports;

import io.orrery.support.Ranges;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Random;

/** The ports that no job of a virtual machine holds. Confined to the event loop. */
public final class PortPool {
    private final BitSet range;
    private final BitSet free;
    private final int reservedPerJob;

    public PortPool(BitSet range, int reservedPerJob) {
        this.range = range;
        this.reservedPerJob = reservedPerJob;
        free = (BitSet) range.clone();
    }

    String range() {
        return Ranges.format(range);
    }

    /** Returns how many ports jobs hold. */
    public int held() {
        return range.cardinality() - free.cardinality();
    }

    /** Takes a new job's share from the low end, or what is left of it. */
    List<Integer> reserve() {
        var ports = new ArrayList<Integer>();
        for (int port = free.nextSetBit(0); port >= 0 && ports.size() < reservedPerJob; port = free.nextSetBit(port)) {
            free.clear(port);
            ports.add(port);
        }
        return ports;
    }

    /** Takes up to so many at random, of those that are not to be avoided. */
    List<Integer> draw(int count, BitSet avoided, Random random) {
        var choice = (BitSet) free.clone();
        choice.andNot(avoided);
        var ports = new ArrayList<Integer>();
        while (ports.size() < count && !choice.isEmpty()) {
            int port = choice.nextSetBit(random.nextInt(choice.nextSetBit(0), choice.length()));
            choice.clear(port);
            free.clear(port);
            ports.add(port);
        }
        return ports;
    }

    void giveBack(Collection<Integer> ports) {
        for (int port : ports) {
            free.set(port);
        }
    }
}
