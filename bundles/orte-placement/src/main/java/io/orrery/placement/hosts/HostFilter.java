package io.orrery.placement.hosts;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Narrows a pool to the nodes that one program may use. */
public final class HostFilter {
    /** No limit but the node's own. */
    static final int ALL_SLOTS = Integer.MAX_VALUE;

    private static final int HOSTS_IN_A_MESSAGE = 8;

    private final HostPool pool;
    private final IntPredicate isUsed;
    private @Nullable Map<String, Integer> indexByShortName;

    /** @param isUsed whether a node has ranks already, for {@code +e} */
    public HostFilter(HostPool pool, IntPredicate isUsed) {
        this.pool = pool;
        this.isUsed = isUsed;
    }

    /** Returns the most slots that the program may take on each of its nodes, by index, in the order asked for. */
    public Map<Integer, Integer> apply(HostWish wish) {
        Map<Integer, Integer> nodes = new LinkedHashMap<>();
        for (int node = 0; node < pool.hosts().size(); node++) {
            nodes.put(node, ALL_SLOTS);
        }
        return narrow(narrow(nodes, wish.file()), wish.option());
    }

    /** Returns the same nodes, with those that some entries name first. */
    public Map<Integer, Integer> preferring(List<HostEntry> entries, Map<Integer, Integer> nodes) {
        if (entries.isEmpty()) {
            return nodes;
        }
        var ordered = new LinkedHashMap<Integer, Integer>();
        for (HostEntry entry : entries) {
            if (nodes.containsKey(match(entry.name()))) {
                ordered.put(match(entry.name()), ALL_SLOTS);
            }
        }
        ordered.putAll(nodes);
        return ordered;
    }

    /** A node's turn in a round, as one or more neighbouring entries of a host list give it. */
    public record Turn(int node, int slots) {}

    /** Returns a round as the host list spells it, if that comes back to a host after another. Otherwise each node has one turn, and this returns none. */
    public List<Turn> turns(HostWish wish) {
        var turns = new ArrayList<Turn>();
        var seen = new HashSet<Integer>();
        for (HostEntry entry : wish.option().isEmpty() ? wish.file() : wish.option()) {
            if (entry.isRelative()) {
                return List.of();
            }
            int node = entry.isExclusion() ? -1 : match(entry.name());
            if (node >= 0) {
                boolean goesOn = !turns.isEmpty() && turns.get(turns.size() - 1).node() == node;
                turns.add(new Turn(
                        node,
                        Math.max(1, entry.slots())
                                + (goesOn ? turns.remove(turns.size() - 1).slots() : 0)));
                seen.add(node);
            }
        }
        return turns.size() > seen.size() ? turns : List.of();
    }

    /** Returns the node of each entry in turn, repeats included. */
    public List<Integer> sequence(HostWish wish) {
        Map<Integer, Integer> allowed = apply(wish);
        var sequence = new ArrayList<Integer>();
        for (HostEntry entry : wish.option().isEmpty() ? wish.file() : wish.option()) {
            int node = entry.isExclusion() || entry.name().startsWith("+e") ? -1 : find(entry.name(), entry.where());
            if (allowed.containsKey(node)) {
                sequence.add(node);
            }
        }
        return sequence;
    }

    private Map<Integer, Integer> narrow(Map<Integer, Integer> nodes, List<HostEntry> entries) {
        if (entries.isEmpty()) {
            return nodes;
        }
        var excluded = new HashSet<Integer>();
        var named = new HashSet<Integer>();
        boolean onlyExcludes = true;
        for (HostEntry entry : entries) {
            onlyExcludes &= entry.isExclusion();
            if (entry.isExclusion()) {
                excluded.add(match(entry.name().substring(1)));
            } else if (!entry.isRelative()) {
                named.add(match(entry.name()));
            }
        }
        var kept = new LinkedHashMap<Integer, Integer>(onlyExcludes ? nodes : Map.of());
        for (HostEntry entry : entries) {
            if (entry.isExclusion()
                    || (!entry.isRelative() && excluded.contains(match(entry.name())) && isStruckOut(entry, entries))) {
                continue;
            }
            for (int node : entry.name().startsWith("+e")
                    ? empty(entry, nodes.keySet(), kept.keySet(), named)
                    : List.of(find(entry.name(), entry.where()))) {
                if (!nodes.containsKey(node)) {
                    throw outside(entry.name(), entry.where(), "the hostfile", nodes.keySet());
                }
                // A host that is only named keeps its slots. Counts and repeats say how many to take.
                Integer before = kept.get(node);
                kept.put(
                        node,
                        before == null
                                ? (entry.slots() == 0 ? ALL_SLOTS : entry.slots())
                                : (before == ALL_SLOTS ? 1 : before) + Math.max(entry.slots(), 1));
            }
        }
        kept.keySet().removeAll(excluded);
        for (Map.Entry<Integer, Integer> node : kept.entrySet()) {
            node.setValue(Math.min(node.getValue(), nodes.getOrDefault(node.getKey(), 0)));
        }
        return kept;
    }

    /** A host that its own list excludes never joined the pool, so only its name can tell. */
    private static boolean isStruckOut(HostEntry entry, List<HostEntry> entries) {
        return entries.stream()
                .anyMatch(other ->
                        other.isExclusion() && other.name().substring(1).equalsIgnoreCase(entry.name()));
    }

    private List<Integer> empty(HostEntry entry, Set<Integer> nodes, Set<Integer> taken, Set<Integer> named) {
        List<Integer> empty = nodes.stream()
                .filter(node -> !isUsed.test(node) && !taken.contains(node) && !named.contains(node))
                .toList();
        int wanted =
                entry.name().contains(":") ? Integer.parseInt(entry.name().substring("+e:".length())) : empty.size();
        if (wanted > empty.size()) {
            throw new ProblemException(
                    Headline.TOO_FEW_EMPTY_NODES.with(entry.name() + " at " + entry.where()),
                    "there are " + empty.size(),
                    "ask for fewer, or allocate more");
        }
        return empty.subList(0, wanted);
    }

    /** Returns the node that a name or {@code +n<i>} stands for. */
    public int find(String name, String where) {
        int node = name.startsWith("+n") ? Integer.parseInt(name.substring(2)) : match(name);
        if (node < 0 || node >= pool.hosts().size()) {
            throw outside(
                    name,
                    where,
                    pool.isManaged() ? "the allocation" : "the available nodes",
                    IntStream.range(0, pool.hosts().size()).boxed().toList());
        }
        return node;
    }

    /** Returns the node with this name, or -1. A scheduler and a user often differ on whether to write the domain. */
    public int match(String name) {
        int exact = pool.indexOf(name);
        if (exact >= 0 || !pool.isManaged()) {
            return exact;
        }
        if (name.contains(".")) {
            return pool.indexOf(shortName(name));
        }
        if (indexByShortName == null) {
            indexByShortName = new HashMap<>();
            for (int node = 0; node < pool.hosts().size(); node++) {
                indexByShortName.merge(shortName(pool.hosts().get(node).name()), node, (one, another) -> -1);
            }
        }
        return indexByShortName.getOrDefault(shortName(name), -1);
    }

    private static String shortName(String name) {
        return name.split("\\.", 2)[0].toLowerCase(Locale.ROOT);
    }

    private ProblemException outside(String name, String where, String what, Collection<Integer> nodes) {
        String some = nodes.stream()
                .limit(HOSTS_IN_A_MESSAGE)
                .map(node -> pool.hosts().get(node).name())
                .collect(Collectors.joining(", "));
        return new ProblemException(
                Headline.UNKNOWN_HOST.with(name, where, what),
                "its " + nodes.size() + " nodes are " + some + (nodes.size() > HOSTS_IN_A_MESSAGE ? ", ..." : ""),
                "name only those; here a host list can only filter them");
    }
}
