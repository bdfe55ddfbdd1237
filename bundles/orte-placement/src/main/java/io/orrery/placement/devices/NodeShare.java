package io.orrery.placement.devices;

import io.orrery.api.Plan;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.placement.bind.CoreShares;
import io.orrery.placement.bind.PatternBinder;
import io.orrery.placement.cluster.Layout;
import io.orrery.placement.cluster.NodeGpus;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.map.Ledger;
import io.orrery.placement.policy.GpuPolicy;
import io.orrery.placement.policy.Mapping;
import io.orrery.placement.policy.Policy;
import io.orrery.support.Allotment;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What one node gives to each of a job's ranks there. Like nodes share one.
 *
 * @param claimedCpus those that the job keeps from others besides what its mapping has claimed
 * @param claimedGpus as in {@link Placement.Share}
 * @param farRank the first local rank that has a GPU far from its CPUs, or -1
 */
record NodeShare(List<CpuSet> cpus, List<Allotment> allotments, CpuSet claimedCpus, BitSet claimedGpus, int farRank) {
    /**
     * @param mapped the CPUs of each local rank; none if they are to be chosen here
     * @throws ProblemException if the node lacks what is asked for
     */
    static NodeShare of(Ledger ledger, Policy policy, int node, List<CpuSet> mapped) {
        return new Maker(ledger, policy, node).make(mapped);
    }

    private record Maker(Ledger ledger, Policy policy, int node) {
        NodeShare make(List<CpuSet> mapped) {
            List<List<NodeGpus.Gpu>> gpus = policy.gpusLead() && mapped.isEmpty() ? chooseGpus() : List.of();
            List<CpuSet> chosen = !mapped.isEmpty()
                    ? mapped
                    : policy.binding().pattern().isPresent()
                            ? PatternBinder.bind(ledger, node, policy.binding())
                            : shareCpus(gpus);
            Topology machine = ledger.node(node).topology();
            // A pool holds also the ranks that are not bound within it.
            List<CpuSet> cpus = policy.resources().cpuPool().isEmpty()
                    ? chosen
                    : chosen.stream()
                            .map(own -> own.isEmpty() ? machine.allowed() : own)
                            .toList();
            return finish(
                    cpus,
                    gpus.isEmpty() ? dealGpus(cpus) : gpus,
                    mapped.isEmpty() ? chosen.stream().distinct().reduce(CpuSet.EMPTY, CpuSet::union) : CpuSet.EMPTY);
        }

        private List<List<NodeGpus.Gpu>> chooseGpus() {
            GpuPolicy wanted = policy.resources().gpus();
            int ranks = ledger.ranksOn(node);
            return wanted.dealing() == GpuPolicy.Dealing.LISTED
                    ? GpuChoice.listed(ledger.node(node), ledger.busyGpus(node), ranks, wanted)
                    : policy.mapping().kind() == Mapping.Kind.GPU
                            ? GpuChoice.byNumber(ledger.gpus(node).free, ranks, wanted)
                            : GpuChoice.spread(ledger.layout(node), ledger.gpus(node).free, ranks, wanted);
        }

        private List<List<NodeGpus.Gpu>> dealGpus(List<CpuSet> cpus) {
            GpuPolicy wanted = policy.resources().gpus();
            List<NodeGpus.Gpu> free = wanted.dealing() == GpuPolicy.Dealing.NONE ? List.of() : ledger.gpus(node).free;
            if (wanted.dealing() == GpuPolicy.Dealing.CLOSEST && free.isEmpty()) {
                throw new ProblemException(
                        Headline.TOO_FEW_GPUS.with("--gpu-bind " + wanted.binding()),
                        ledger.node(node).name() + " has 0",
                        "run on nodes that have some");
            }
            var nearest = new NearestGpus(ledger.layout(node), free, cpus);
            return switch (wanted.dealing()) {
                case NONE, ALL -> nearest.evenly();
                case COUNTED -> nearest.counted(wanted.perRank(), wanted.ranksPerGpu());
                case CLOSEST -> nearest.closest();
                case LISTED -> chooseGpus();
            };
        }

        private List<CpuSet> shareCpus(List<List<NodeGpus.Gpu>> gpus) {
            Layout layout = ledger.layout(node);
            int ranks = ledger.ranksOn(node);
            int width = Math.max(1, policy.mapping().cpusPerRank());
            CpuSet busy = ledger.busyCpus(node);
            var free = new BitSet();
            IntStream.range(0, layout.cpus.size())
                    .filter(cpu -> !layout.cpus.get(cpu).intersects(busy))
                    .forEach(free::set);
            if (policy.mapping().cpusPerRank() > 0
                    && (long) ranks * width > free.cardinality()
                    && !policy.oversubscribe()
                    && !policy.binding().isNone()) {
                throw new ProblemException(
                        Headline.CANNOT_BIND.with(
                                ranks + " ranks on " + ledger.node(node).name() + " to " + width + " CPUs each"),
                        "they need " + (long) ranks * width + ", and it has " + free.cardinality() + " free "
                                + layout.cpuLevel.keyword() + "s",
                        "run fewer, or pass --use-hwthread-cpus or --bind-to none");
            }
            if (free.isEmpty() || policy.binding().isNone()) {
                return Collections.nCopies(ranks, CpuSet.EMPTY);
            }
            List<NodeGpus.Gpu> idle = new ArrayList<>(ledger.gpus(node).free);
            List<CpuSet> sites = idle.stream().map(gpu -> gpu.device().near()).toList();
            gpus.forEach(own ->
                    own.forEach(taken -> idle.removeIf(gpu -> gpu.tiles().intersects(taken.tiles()))));
            List<CpuSet> shares = gpus.isEmpty()
                    ? CoreShares.divide(layout, free, ranks, width, sites)
                    : new CpusNearGpus(layout, free, gpus, width)
                            .divide(policy.resources().sharesNodes() ? idle : List.of());
            return shares.stream().map(share -> narrow(layout, share)).toList();
        }

        /** A share is cut down to what PE or --bind-to asks for. */
        private CpuSet narrow(Layout layout, CpuSet share) {
            if (policy.mapping().cpusPerRank() > 0) {
                return layout.cpus.stream()
                        .filter(share::intersects)
                        .limit(policy.mapping().cpusPerRank())
                        .reduce(CpuSet.EMPTY, CpuSet::union)
                        .intersection(share);
            }
            return policy.binding()
                    .level()
                    .flatMap(level -> (policy.binding().ifSupported()
                                    ? layout.tier(level)
                                    : ledger.tier(node, level, "--bind-to"))
                            .objects.stream().filter(share::intersects).findFirst())
                    .orElse(share);
        }

        private NodeShare finish(List<CpuSet> cpus, List<List<NodeGpus.Gpu>> gpus, CpuSet claimedCpus) {
            List<NodeGpus.Gpu> ofJob = gpus.stream()
                    .flatMap(List::stream)
                    .distinct()
                    .sorted(Comparator.comparingInt(gpu -> gpu.tiles().nextSetBit(0)))
                    .toList();
            var claimedGpus = new BitSet();
            ofJob.forEach(gpu -> claimedGpus.or(gpu.tiles()));
            Plan.Node host = ledger.node(node);
            var allotter = new Allotter(policy, host, ledger.layout(node), ofJob);
            var allotments = new ArrayList<Allotment>();
            for (int rank = 0; rank < cpus.size(); rank++) {
                allotments.add(allotter.allot(rank, cpus.get(rank), gpus.get(rank)));
            }
            int farRank = IntStream.range(0, cpus.size())
                    .filter(rank -> gpus.get(rank).stream()
                            .anyMatch(gpu -> Nearness.distance(ledger.layout(node), cpus.get(rank), gpu.device())
                                    > Nearness.SAME_DOMAIN))
                    .findFirst()
                    .orElse(-1);
            return new NodeShare(cpus, allotments, claimedCpus, claimedGpus, farRank);
        }
    }
}
