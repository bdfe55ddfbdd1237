package io.orrery.placement;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.placement.bind.Binder;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.cluster.Usage;
import io.orrery.placement.devices.ResourcePlacer;
import io.orrery.placement.hosts.Host;
import io.orrery.placement.hosts.HostEntry;
import io.orrery.placement.hosts.HostFilter;
import io.orrery.placement.hosts.HostWish;
import io.orrery.placement.hosts.RankFile;
import io.orrery.placement.hosts.RankLimit;
import io.orrery.placement.hosts.SlotList;
import io.orrery.placement.map.Ledger;
import io.orrery.placement.map.Ranker;
import io.orrery.placement.map.Spreader;
import io.orrery.placement.policy.Mapping;
import io.orrery.placement.policy.Policy;
import io.orrery.placement.policy.Ranking;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Places a job: maps its processes to nodes and objects, binds them to CPUs, and ranks them. */
public final class Placer {

    private final Request request;
    private final Policy policy;
    private final Ledger ledger;
    private final HostFilter filter;
    private final List<int[]> nodesByProgram = new ArrayList<>();
    private final List<Integer> sizes = new ArrayList<>();
    private int size;

    /** How many lines of each list earlier programs have used, for seq. */
    private final Map<HostWish, Integer> linesUsed = new HashMap<>();

    private Placer(Request request, Cluster cluster, Usage others) {
        this.request = request;
        policy = request.policy();
        ledger = new Ledger(cluster, policy, others);
        filter = new HostFilter(cluster.pool(), ledger::isUsed);
    }

    /**
     * Places a job beside those that are running.
     *
     * @throws ProblemException if it does not fit, with what was asked, what there is, and what would allow it
     */
    public static Placement place(Request request, Cluster cluster, Usage others) {
        var placer = new Placer(request, cluster, others);
        return request.rankFile().isPresent() ? placer.byFile(request.rankFile().get()) : placer.byPolicy();
    }

    /**
     * Returns the nodes that a job may use, before their hardware is known: exactly those that it will, if the slots
     * alone decide that. The cluster's topologies are placeholders.
     *
     * @throws ProblemException if it is already plain that the job does not fit
     */
    public static BitSet candidates(Request request, Cluster cluster) {
        var placer = new Placer(request, cluster, new Usage());
        Mapping mapping = request.policy().mapping();
        boolean hardwareDecides =
                (mapping.level() != Level.BOARD && (mapping.span() || mapping.kind() == Mapping.Kind.PPR))
                        || request.policy().resources().gpus().limitsRanks()
                        || request.policy().resources().memoryNeed().isStated()
                        || !request.policy().resources().cpuPool().isEmpty();
        for (Host host : cluster.pool().hosts()) {
            hardwareDecides |= host.slots() == 0 && !host.local();
        }
        var nodes = new BitSet();
        if (request.rankFile().isPresent()) {
            request.rankFile().get().hosts().forEach(host -> nodes.set(placer.filter.find(host.name(), host.where())));
        } else if (hardwareDecides) {
            for (Request.Part program : request.programs()) {
                boolean picksEmpty = Stream.concat(program.hosts().file().stream(), program.hosts().option().stream())
                        .anyMatch(HostEntry::isRelative);
                placer.nodesFor(picksEmpty ? HostWish.ANY : program.hosts())
                        .keySet()
                        .forEach(nodes::set);
            }
        } else {
            placer.spread();
            IntStream.range(0, cluster.nodes().size())
                    .filter(placer.ledger::isUsed)
                    .forEach(nodes::set);
        }
        return nodes;
    }

    private void spread() {
        for (Request.Part program : request.programs()) {
            var spreader = new Spreader(
                    ledger,
                    policy,
                    filter.preferring(program.preferred(), nodesFor(program.hosts())),
                    policy.mapping().kind() == Mapping.Kind.ROUND ? filter.turns(program.hosts()) : List.of());
            add(
                    policy.mapping().kind() == Mapping.Kind.SEQ
                            ? spreader.check(sequence(program), "seq")
                            : spreader.spread(program.ranks()));
        }
    }

    private Placement byPolicy() {
        spread();
        var binder = new Binder(ledger, policy, nodesByProgram, size);
        boolean isMapped = !policy.bindsByLocalRank();
        if (isMapped) {
            binder.bind();
        }
        Ranking ranking = policy.ranking().kind() == Ranking.Kind.DEFAULT
                ? Ranking.following(policy.mapping())
                : policy.ranking();
        int[] nodeOfRank = new int[size];
        var cpusOfRank = new CpuSet[size];
        int rank = 0;
        for (int[] nodes : nodesByProgram) {
            int first = rank;
            for (int process : Ranker.order(ranking, nodes, index -> binder.homeCpus[first + index], ledger)) {
                nodeOfRank[rank] = nodes[process];
                cpusOfRank[rank++] = binder.bindings[first + process];
            }
        }
        return finish(
                nodeOfRank,
                cpusOfRank,
                isMapped,
                binder::claimedOn,
                isMapped ? binder.describe(ranking) : describeByLocalRank(ranking));
    }

    private String describeByLocalRank(Ranking ranking) {
        Mapping mapping = policy.mapping().kind() == Mapping.Kind.DEFAULT
                ? policy.mapping().defaultingTo(Level.BOARD)
                : policy.mapping();
        return "mapped by " + mapping.describe() + ", ranked by " + ranking + ", bound to "
                + (policy.binding().isGiven()
                        ? policy.binding()
                        : policy.gpusLead() ? "the cores beside each GPU" : "equal shares");
    }

    private Map<Integer, Integer> nodesFor(HostWish wish) {
        Map<Integer, Integer> nodes = filter.apply(wish);
        for (Map.Entry<Integer, String> gone : ledger.cluster.unavailable().entrySet()) {
            if (nodes.remove(gone.getKey()) != null && nodes.isEmpty()) {
                throw new ProblemException(
                        Headline.NO_NODE_LEFT.text(),
                        "it cannot use " + ledger.node(gone.getKey()).name() + ": " + gone.getValue(),
                        "name another host, or add that one to the DVM");
            }
        }
        boolean onlyLocal = policy.avoidLocal()
                && nodes.keySet()
                        .removeIf(
                                node -> ledger.cluster.pool().hosts().get(node).local());
        if (nodes.isEmpty()) {
            throw new ProblemException(
                    Headline.NO_NODE_LEFT.text(),
                    onlyLocal ? "--nolocal rules out the only one" : "its host list rules them all out",
                    onlyLocal ? "add hosts, or leave --nolocal out" : "name a host that it may use");
        }
        return nodes;
    }

    private int[] sequence(Request.Part program) {
        List<Integer> lines = filter.sequence(program.hosts());
        lines.retainAll(nodesFor(program.hosts()).keySet());
        int used = linesUsed.getOrDefault(program.hosts(), 0);
        int count = program.ranks() != 0 ? program.ranks() : Math.max(1, lines.size() - used);
        if (used + count > lines.size()) {
            throw new ProblemException(
                    Headline.CANNOT_PLACE.with(count + " ranks by seq"),
                    "that takes a line of a hostfile for each, and " + (lines.size() - used) + " are left",
                    "give a --hostfile with enough lines");
        }
        linesUsed.put(program.hosts(), used + count);
        return lines.subList(used, used + count).stream().mapToInt(node -> node).toArray();
    }

    private Placement byFile(RankFile file) {
        var bindings = new ArrayList<CpuSet>();
        var claims = new HashMap<Integer, CpuSet>();
        for (Request.Part program : request.programs()) {
            // Without a scheduler, the rankfile's hosts join those of the host lists.
            Map<Integer, Integer> allowed =
                    nodesFor(ledger.cluster.pool().isManaged() ? program.hosts() : HostWish.ANY);
            int count = program.ranks() != 0
                    ? program.ranks()
                    : Math.max(1, file.lines().lastKey() + 1 - size);
            IntStream.Builder nodes = IntStream.builder();
            for (int rank = size; rank < size + count; rank++) {
                RankFile.Line line = file.lines().get(rank);
                if (line == null) {
                    throw new ProblemException(
                            Headline.BAD_RANKFILE.with(file.name() + " has no line for rank " + rank),
                            "the job has at least " + (size + count) + " ranks",
                            "add the line, or lower -n");
                }
                int node = filter.find(line.host().name(), line.host().where());
                CpuSet cpus = cpusOf(line, node, allowed.containsKey(node));
                nodes.add(node);
                bindings.add(cpus);
                claims.merge(node, cpus, CpuSet::union);
            }
            add(new Spreader(ledger, policy, allowed, List.of())
                    .check(nodes.build().toArray(), "the rankfile"));
        }
        int[] nodeOfRank = nodesByProgram.stream().flatMapToInt(IntStream::of).toArray();
        return finish(
                nodeOfRank,
                bindings.toArray(CpuSet[]::new),
                true,
                node -> claims.getOrDefault(node, CpuSet.EMPTY),
                "placed by the rankfile " + file.name());
    }

    private CpuSet cpusOf(RankFile.Line line, int node, boolean nodeAllowed) {
        try {
            if (!nodeAllowed) {
                throw new IllegalArgumentException(
                        "a host list or --nolocal rules '" + line.host().name() + "' out");
            }
            Topology machine = ledger.node(node).topology();
            CpuSet cpus = SlotList.resolve(line.cpus(), machine, policy.cpuLevel(machine));
            if (cpus.intersects(ledger.busyCpus(node))) {
                throw new IllegalArgumentException("another job is bound to some of the CPUs " + cpus);
            }
            return cpus;
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    Headline.CANNOT_USE.with(
                            line.host().where() + " on " + ledger.node(node).name()),
                    String.valueOf(e.getMessage()),
                    "name what the node has; indexes are logical, and orrery plan --svg draws them");
        }
    }

    private void add(int[] nodes) {
        size = RankLimit.check((long) size + nodes.length);
        sizes.add(nodes.length);
        nodesByProgram.add(nodes);
        for (int from = 0, to = 0; from < nodes.length; from = to) {
            while (to < nodes.length && nodes[to] == nodes[from]) {
                to++;
            }
            ledger.take(nodes[from], to - from);
        }
    }

    /** @param isMapped whether the ranks have their CPUs */
    private Placement finish(
            int[] nodeOfRank, CpuSet[] cpusOfRank, boolean isMapped, IntFunction<CpuSet> claims, String description) {
        ResourcePlacer resources = isMapped && policy.resources().isPlain()
                ? null
                : new ResourcePlacer(ledger, policy, nodeOfRank, cpusOfRank, isMapped);
        var noGpus = new BitSet();
        var shares = new ArrayList<Placement.Share>();
        for (int node = 0; node < ledger.cluster.nodes().size(); node++) {
            if (ledger.ranksOn(node) > 0) {
                shares.add(new Placement.Share(
                        node,
                        ledger.ranksOn(node),
                        ledger.unitsOn(node),
                        ledger.roomBefore(node),
                        ledger.memoryOn(node),
                        resources == null || isMapped ? claims.apply(node) : resources.claimedCpus(node),
                        resources == null ? noGpus : resources.claimedGpus(node)));
            }
        }
        return new Placement(
                ledger.cluster.nodes(),
                nodeOfRank,
                cpusOfRank,
                resources == null ? Placement.Allotments.NONE : resources.allotments(),
                sizes,
                shares,
                description);
    }
}
