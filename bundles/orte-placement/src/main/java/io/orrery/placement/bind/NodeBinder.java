package io.orrery.placement.bind;

import io.orrery.placement.cluster.Layout;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Maps one node's ranks to its objects and binds them, one rank after another. Each rank gets a <em>claim</em>: the
 * CPUs that count as its own, inside its binding, which may be wider.
 */
final class NodeBinder {
    /**
     * How ranks are mapped and bound.
     *
     * @param perObject how many ranks an object gets before the next, for ppr; 0 to cycle
     * @param target what ranks are bound to; null for their claims alone
     * @param width the CPUs in a claim
     */
    record Rule(Level mapped, int perObject, @Nullable Level target, int width) {}

    /** Of each rank, in the order of mapping. */
    final int[] homeCpus;

    final CpuSet[] bindings;

    private final Layout layout;
    private final Rule rule;
    private final Layout.Tier mapped;
    private final Layout.@Nullable Tier target;

    /** The ranks that claim each CPU. One that another job holds starts at 1. */
    private final int[] load;

    private final int[] ranksOnTarget;
    private final BitSet claimed = new BitSet();
    private final CpuSet claimedCpus;
    private int nextObject;
    private boolean overloaded;

    NodeBinder(Layout layout, Rule rule, CpuSet busy, List<Integer> ranksByProgram) {
        this.layout = layout;
        this.rule = rule;
        mapped = layout.tier(rule.mapped());
        target = rule.target() == null ? null : layout.tier(rule.target());
        ranksOnTarget = new int[target == null ? 0 : target.size()];
        load = new int[layout.cpus.size()];
        for (int cpu = 0; !busy.isEmpty() && cpu < load.length; cpu++) {
            load[cpu] = layout.cpus.get(cpu).intersects(busy) ? 1 : 0;
        }
        int size = 0;
        for (int ranks : ranksByProgram) {
            size += ranks;
        }
        homeCpus = new int[size];
        bindings = new CpuSet[size];
        int localRank = 0;
        for (int ranks : ranksByProgram) {
            for (int inProgram = 0; inProgram < ranks; inProgram++) {
                bind(localRank++, mapped.cpusOf[chooseObject(inProgram)]);
            }
        }
        claimedCpus = layout.union(claimed);
    }

    private void bind(int localRank, int[] candidates) {
        int[] claim = rule.width() == 1 ? new int[] {chooseCpu(candidates)} : leastLoaded(candidates);
        overloaded |= claim.length < rule.width();
        for (int cpu : claim) {
            overloaded |= load[cpu]++ > 0;
            claimed.set(cpu);
        }
        homeCpus[localRank] = claim[0];
        int object = target == null ? -1 : target.objectOf[claim[0]];
        if (target == null || object < 0) {
            var indexes = new BitSet();
            for (int cpu : claim) {
                indexes.set(cpu);
            }
            bindings[localRank] = layout.union(indexes);
        } else {
            ranksOnTarget[object]++;
            bindings[localRank] = target.objects.get(object);
        }
    }

    /** Cycles, passing over an object that is full while another has room. */
    private int chooseObject(int rankInProgram) {
        if (rule.perObject() > 0) {
            return rankInProgram / rule.perObject() % mapped.size();
        }
        int chosen = nextObject;
        for (int step = 0; !overloaded && step < mapped.size(); step++) {
            int object = (nextObject + step) % mapped.size();
            if (hasRoom(mapped.cpusOf[object])) {
                chosen = object;
                break;
            }
        }
        nextObject = (chosen + 1) % mapped.size();
        return chosen;
    }

    private boolean hasRoom(int[] cpus) {
        int free = 0;
        for (int i = cpus.length - 1; i >= 0 && free < rule.width(); i--) {
            free += load[cpus[i]] == 0 ? 1 : 0;
        }
        return free == rule.width();
    }

    /** Returns the least loaded CPU; among those, one in the least used object that ranks are bound to. */
    private int chooseCpu(int[] cpus) {
        int best = cpus[0];
        long lowest = Long.MAX_VALUE;
        for (int i = 0; i < cpus.length && lowest > 0; i++) {
            int object = target == null ? -1 : target.objectOf[cpus[i]];
            long use = (long) load[cpus[i]] << 32
                    | (object >= 0 ? ranksOnTarget[object] : target == null ? 0 : Integer.MAX_VALUE);
            if (use < lowest) {
                lowest = use;
                best = cpus[i];
            }
        }
        return best;
    }

    /** Returns the first CPUs among the least loaded, ascending. */
    private int[] leastLoaded(int[] cpus) {
        int[] claim = new int[Math.min(rule.width(), cpus.length)];
        int lightest = Integer.MAX_VALUE;
        for (int cpu : cpus) {
            lightest = Math.min(lightest, load[cpu]);
        }
        for (int found = 0; found < claim.length; lightest++) {
            for (int i = 0; i < cpus.length && found < claim.length; i++) {
                if (load[cpus[i]] == lightest) {
                    claim[found++] = cpus[i];
                }
            }
        }
        Arrays.sort(claim);
        return claim;
    }

    /** Returns whether some rank lacks CPUs of its own. */
    boolean isOverloaded() {
        return overloaded;
    }

    CpuSet claimedCpus() {
        return claimedCpus;
    }
}
