package io.orrery.placement.hosts;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.ras.Allocation;
import io.orrery.support.NodeList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** All the nodes of a virtual machine: the scheduler's, or else the union of the host lists, or else this machine. */
public final class HostPool {
    /** The key under which every name of this machine is known. */
    private static final String LOCAL = "";

    private final Predicate<String> isLocal;
    private final List<Host> hosts = new ArrayList<>();
    private final Map<String, Integer> indexByKey = new HashMap<>();
    private final int cpusPerSlot;
    private final Map<String, Integer> cpusPerSlotByName = new HashMap<>();
    private final Map<String, Long> memoryByName = new HashMap<>();
    private final boolean managed;

    private HostPool(Predicate<String> isLocal, int cpusPerSlot, boolean managed) {
        this.isLocal = isLocal;
        this.cpusPerSlot = cpusPerSlot;
        this.managed = managed;
    }

    public static HostPool of(Allocation allocation, Predicate<String> isLocal) {
        return of(allocation, Map.of(), Map.of(), isLocal);
    }

    /**
     * @param cpusPerSlotByName the nodes whose slots are not as wide as the allocation says
     * @param memoryByName the bytes that the scheduler has granted, where it says so
     */
    public static HostPool of(
            Allocation allocation,
            Map<String, Integer> cpusPerSlotByName,
            Map<String, Long> memoryByName,
            Predicate<String> isLocal) {
        var pool = new HostPool(isLocal, allocation.cpusPerSlot(), true);
        pool.cpusPerSlotByName.putAll(cpusPerSlotByName);
        pool.memoryByName.putAll(memoryByName);
        var entries = new ArrayList<HostEntry>();
        for (Map.Entry<String, Integer> node : allocation.slots().entrySet()) {
            entries.add(new HostEntry(node.getKey(), "", node.getValue(), 0, "the allocation"));
        }
        pool.add(entries, false);
        return pool;
    }

    /** @param localName what this machine is called if no list names a host */
    public static HostPool of(
            List<HostEntry> defaultFile,
            List<HostWish> wishes,
            Optional<RankFile> rankFile,
            String localName,
            Predicate<String> isLocal) {
        var pool = new HostPool(isLocal, 1, false);
        pool.add(defaultFile, false);
        // Mentions add up across the programs of a job; a file that several name counts once.
        var mentions = new ArrayList<HostEntry>();
        for (HostWish wish : wishes) {
            pool.add(wish.file(), false);
            mentions.addAll(wish.file().isEmpty() ? wish.option() : List.of());
        }
        pool.add(mentions, true);
        if (rankFile.isPresent()) {
            pool.add(
                    rankFile.get().hosts().stream()
                            .filter(entry -> pool.indexOf(entry.name()) < 0)
                            .toList(),
                    true);
        }
        if (pool.hosts.isEmpty()) {
            pool.add(List.of(new HostEntry(localName, "", 0, 0, "")), false);
        }
        return pool;
    }

    /**
     * A pool after some hosts were added to it.
     *
     * @param nodes those that were named, new or not
     */
    public record Addition(HostPool pool, List<Integer> nodes) {}

    /**
     * Returns a pool that has these hosts too. Those that this one has keep their indexes, and their slots unless a count is
     * stated. This may block.
     *
     * @param first the pool from which this one has grown. If a scheduler gave it, it is the limit.
     * @throws ProblemException if the lists name no host, or one beyond that limit
     */
    public Addition with(HostWish wish, HostPool first) {
        var counted = new HashSet<String>();
        var named = new HashSet<String>();
        for (List<HostEntry> entries : List.of(wish.file(), wish.option())) {
            for (HostEntry entry : entries) {
                if (entry.isRelative()) {
                    throw new ProblemException(
                            Headline.CANNOT_ADD_HOST.with(entry.name() + " at " + entry.where()),
                            "it stands for a node that is there already",
                            "give the host's name");
                }
                if (!entry.isExclusion() && (!named.add(keyOf(entry.name())) || entry.slots() > 0)) {
                    counted.add(keyOf(entry.name()));
                }
            }
        }
        var listed = new HostPool(isLocal, 1, false);
        listed.add(wish.file(), false);
        listed.add(wish.option(), true);
        if (listed.hosts.isEmpty()) {
            throw new ProblemException(Headline.NO_HOST_TO_ADD.text(), "the host lists name none", "name at least one");
        }

        var grown = new HostPool(isLocal, cpusPerSlot, managed);
        grown.hosts.addAll(hosts);
        grown.indexByKey.putAll(indexByKey);
        grown.cpusPerSlotByName.putAll(cpusPerSlotByName);
        grown.memoryByName.putAll(memoryByName);
        var filter = new HostFilter(this, node -> false);
        var nodes = new LinkedHashSet<Integer>();
        for (Host host : listed.hosts) {
            int node = filter.match(host.name());
            if (node >= 0) {
                int limit = managed ? first.hosts.get(node).slots() : Allocation.MAX_SLOTS;
                grown.hosts.set(node, restate(hosts.get(node), host, counted.contains(keyOf(host.name())), limit));
            } else if (managed) {
                throw new ProblemException(
                        Headline.CANNOT_ADD_HOST.with(host.name()),
                        "it is not in the allocation, which has "
                                + NodeList.abridge(
                                        hosts.stream().map(Host::name).toList()),
                        "name one of those, or start a DVM in a larger allocation");
            } else {
                node = grown.hosts.size();
                grown.indexByKey.put(keyOf(host.name()), node);
                grown.hosts.add(host);
            }
            nodes.add(node);
        }
        return new Addition(grown, List.copyOf(nodes));
    }

    private static Host restate(Host known, Host named, boolean counted, int limit) {
        if (counted && named.slots() > limit) {
            throw new ProblemException(
                    Headline.SLOTS_NOT_ALLOCATED.with(known.name(), named.slots()),
                    "the allocation has " + limit + " there",
                    "leave the count out");
        }
        return new Host(
                known.name(),
                named.user().isEmpty() ? known.user() : named.user(),
                counted ? named.slots() : known.slots(),
                named.maxSlots() > 0 || (counted && named.slots() > known.maxSlots())
                        ? named.maxSlots()
                        : known.maxSlots(),
                known.local());
    }

    /** Adds one list. Where an earlier list has the same host, the larger stated count holds. */
    private void add(List<HostEntry> entries, boolean eachMentionIsASlot) {
        var listed = new LinkedHashMap<String, Host>();
        for (HostEntry entry : entries) {
            if (entry.isRelative() || entry.isExclusion()) {
                continue;
            }
            String key = keyOf(entry.name());
            Host before = listed.get(key);
            Host host = before == null
                    ? new Host(
                            entry.name(),
                            entry.user(),
                            Math.max(entry.slots(), eachMentionIsASlot ? 1 : 0),
                            entry.maxSlots(),
                            key.equals(LOCAL))
                    : merge(
                            before,
                            entry.user(),
                            Math.max(before.slots(), 1) + Math.max(entry.slots(), 1),
                            entry.maxSlots());
            if (host.slots() > (host.maxSlots() == 0 ? Allocation.MAX_SLOTS : host.maxSlots())) {
                throw new ProblemException(
                        Headline.TOO_MANY_SLOTS.with(entry.name() + " at " + entry.where()),
                        "its mentions add up to " + host.slots() + ", and its limit is "
                                + (host.maxSlots() == 0 ? Allocation.MAX_SLOTS : host.maxSlots()),
                        "list it once");
            }
            listed.put(key, host);
        }
        for (HostEntry entry : entries) {
            if (entry.isExclusion() && listed.remove(keyOf(entry.name().substring(1))) != null && listed.isEmpty()) {
                throw new ProblemException(
                        Headline.NO_HOST_LEFT.with(entry.name() + " at " + entry.where()),
                        "the list excludes all that it names",
                        "add a host");
            }
        }
        for (Map.Entry<String, Host> entry : listed.entrySet()) {
            Host host = entry.getValue();
            Integer index = indexByKey.putIfAbsent(entry.getKey(), hosts.size());
            if (index == null) {
                hosts.add(host);
            } else {
                Host known = hosts.get(index);
                boolean onlyNamed = eachMentionIsASlot && host.slots() == 1;
                hosts.set(
                        index,
                        merge(
                                known,
                                host.user(),
                                onlyNamed ? known.slots() : Math.max(known.slots(), host.slots()),
                                host.maxSlots()));
            }
        }
    }

    private static Host merge(Host known, String user, int slots, int maxSlots) {
        return new Host(
                known.name(),
                known.user().isEmpty() ? user : known.user(),
                slots,
                Math.max(known.maxSlots(), maxSlots),
                known.local());
    }

    private String keyOf(String name) {
        return isLocal.test(name) ? LOCAL : name.toLowerCase(Locale.ROOT);
    }

    /** Returns the index of the host with that name, in any letter case, or -1. */
    int indexOf(String name) {
        return indexByKey.getOrDefault(keyOf(name), -1);
    }

    public List<Host> hosts() {
        return Collections.unmodifiableList(hosts);
    }

    public int cpusPerSlot(int node) {
        return cpusPerSlotByName.isEmpty()
                ? cpusPerSlot
                : cpusPerSlotByName.getOrDefault(hosts.get(node).name(), cpusPerSlot);
    }

    /** Returns the bytes that the scheduler has granted on a node, or {@link Long#MAX_VALUE} if none has said. */
    public long grantedMemory(int node) {
        return memoryByName.getOrDefault(hosts.get(node).name(), Long.MAX_VALUE);
    }

    public boolean isSameAs(HostPool other) {
        return hosts.equals(other.hosts)
                && managed == other.managed
                && cpusPerSlot == other.cpusPerSlot
                && cpusPerSlotByName.equals(other.cpusPerSlotByName)
                && memoryByName.equals(other.memoryByName);
    }

    /** Returns whether a scheduler gave these nodes. */
    public boolean isManaged() {
        return managed;
    }
}
