package io.orrery.placement.bind;

import io.orrery.placement.policy.CpuPattern;
import io.orrery.placement.policy.HydraObjects;
import io.orrery.support.Ranges;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Binds as Hydra does. Its {@code -map-by} cuts the machine into <em>domains</em>, which the ranks visit in turn. On each visit a rank is bound to so many objects of
 * {@code -bind-to}, starting further into the domain if there is room.
 */
final class HydraBinding {
    private final Topology machine;
    private final CpuPattern.Hydra pattern;
    private final List<CpuSet> threads;
    private final List<CpuSet> bindable;
    private final List<CpuSet> mappable;
    /** In threads. Hydra takes all objects of a kind to be of one size. */
    private final long bindingWidth;

    private final long domainWidth;
    private final int domains;

    /** @throws IllegalArgumentException if the machine lacks the objects */
    HydraBinding(Topology machine, CpuPattern.Hydra pattern) {
        this.machine = machine;
        this.pattern = pattern;
        threads = usable(Level.HWTHREAD);
        bindable = objectsOf(pattern.bound());
        mappable = objectsOf(pattern.mapped());
        bindingWidth = (long) Math.max(1, threads.size() / bindable.size())
                * pattern.bound().count();
        domainWidth = (long) Math.max(1, threads.size() / mappable.size())
                * pattern.mapped().count();
        if (pattern.mapped().count() > mappable.size()) {
            throw new IllegalArgumentException(
                    "'" + pattern.mapped() + "' is more than the " + mappable.size() + " that are free there");
        }
        domains = mappable.size() / (int) gcd(mappable.size(), pattern.mapped().count());
    }

    private static long gcd(long one, long other) {
        return other == 0 ? one : gcd(other, one % other);
    }

    private List<CpuSet> usable(Level level) {
        return machine.allowedObjects(level).stream()
                .filter(cpus -> !cpus.isEmpty())
                .distinct()
                .toList();
    }

    private List<CpuSet> objectsOf(HydraObjects objects) {
        List<CpuSet> found = objects.device().isEmpty()
                ? usable(
                        objects.level() == Level.CORE
                                        && machine.objects(Level.CORE).isEmpty()
                                ? Level.HWTHREAD
                                : objects.level())
                : devicesOf(objects)
                        .map(device -> device.near().isEmpty()
                                ? machine.allowed()
                                : device.near().intersection(machine.allowed()))
                        .filter(cpus -> !cpus.isEmpty())
                        .toList();
        if (found.isEmpty()) {
            throw new IllegalArgumentException("Orrery can see no '" + objects + "' there that has a free CPU");
        }
        return found;
    }

    private Stream<Device> devicesOf(HydraObjects objects) {
        List<Device> gpus = machine.devices(Device.Kind.GPU);
        List<Device> cards = machine.devices(Device.Kind.NETWORK_CARD);
        if (objects.device().equals("pci")) {
            return Stream.concat(gpus.stream(), cards.stream())
                    .filter(device ->
                            device.identifiers().getOrDefault("pci", "").endsWith(objects.which()));
        }
        // The cards of a fabric go by their RDMA names here, such as mlx5_0.
        Stream<Device> ofKind = objects.device().equals("gpu")
                ? gpus.stream()
                : cards.stream()
                        .filter(card -> card.name()
                                .matches(
                                        switch (objects.device()) {
                                            case "ib" -> "(?!en|eth).*";
                                            case "hfi" -> "hfi.*";
                                            default -> "(en|eth).*";
                                        }));
        return objects.which().isEmpty()
                ? ofKind
                : ofKind.skip(
                                Ranges.isNumber(objects.which(), 9)
                                        ? Integer.parseInt(objects.which())
                                        : Integer.MAX_VALUE)
                        .limit(1);
    }

    CpuSet cpusOf(int localRank) {
        int firstObject = (int) ((long) (localRank % domains) * pattern.mapped().count() % mappable.size());
        CpuSet start = threads.stream()
                .filter(mappable.get(firstObject)::intersects)
                .findFirst()
                .orElseThrow();
        List<CpuSet> candidates = bindable;
        if (bindingWidth < domainWidth) {
            CpuSet domain = unionOf(mappable, firstObject, pattern.mapped().count());
            List<CpuSet> inDomain = threads.stream().filter(domain::intersects).toList();
            long visit = localRank / domains % (domainWidth / gcd(domainWidth, bindingWidth));
            start = inDomain.get((int) ((inDomain.indexOf(start) + visit * bindingWidth) % inDomain.size()));
            // A binding wraps around within the smallest object that holds the whole domain.
            CpuSet holder = Stream.of(Level.values())
                    .flatMap(level -> usable(level).stream())
                    .filter(cpus -> cpus.containsAll(domain))
                    .min(Comparator.comparingInt(CpuSet::size))
                    .orElseThrow();
            candidates = bindable.stream().filter(holder::intersects).toList();
        }
        for (int index = 0; index < candidates.size(); index++) {
            if (candidates.get(index).intersects(start)) {
                return unionOf(candidates, index, pattern.bound().count());
            }
        }
        return unionOf(bindable, 0, pattern.bound().count());
    }

    private static CpuSet unionOf(List<CpuSet> ring, int first, int count) {
        return IntStream.range(0, Math.min(count, ring.size()))
                .mapToObj(step -> ring.get((first + step) % ring.size()))
                .reduce(CpuSet.EMPTY, CpuSet::union);
    }
}
