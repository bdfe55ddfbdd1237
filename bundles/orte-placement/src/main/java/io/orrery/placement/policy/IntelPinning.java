package io.orrery.placement.policy;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.ras.Allocation;
import io.orrery.topo.Level;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Reads Intel MPI's {@code I_MPI_PIN} variables, which only a launcher can obey. */
final class IntelPinning {
    private static final String SWITCH = "I_MPI_PIN";
    private static final String DOMAIN = "I_MPI_PIN_DOMAIN";
    private static final String LIST = "I_MPI_PIN_PROCESSOR_LIST";
    private static final String ORDER = "I_MPI_PIN_ORDER";
    private static final String CELL = "I_MPI_PIN_CELL";
    private static final Map<String, Level> SHAPES = Map.of(
            "core",
            Level.CORE,
            "socket",
            Level.SOCKET,
            "sock",
            Level.SOCKET,
            "numa",
            Level.NUMA,
            "node",
            Level.BOARD,
            "cache1",
            Level.L1CACHE,
            "cache2",
            Level.L2CACHE,
            "cache3",
            Level.L3CACHE,
            "cache",
            Level.L3CACHE);

    private final Map<String, String> environment;

    IntelPinning(Map<String, String> environment) {
        this.environment = environment;
    }

    static boolean isMentionedIn(Map<String, String> environment) {
        for (String name : environment.keySet()) {
            if (name.startsWith(SWITCH)) {
                return true;
            }
        }
        return false;
    }

    private String value(String name) {
        return environment.getOrDefault(name, "").strip().toLowerCase(Locale.ROOT);
    }

    /**
     * Returns the binding that they ask for, and warns of those that have no effect.
     *
     * @param overruled whether the job's own options decide its CPUs
     * @throws ProblemException if a value is malformed
     */
    Optional<Binding> binding(boolean overruled, Consumer<String> warnings) {
        String decisive = value(SWITCH).matches("0|off|no|disable")
                ? SWITCH
                : !value(DOMAIN).isEmpty() ? DOMAIN : !value(LIST).isEmpty() ? LIST : "";
        for (String name : new TreeSet<>(environment.keySet())) {
            boolean obeyed = name.equals(SWITCH)
                    || (!decisive.isEmpty()
                            && List.of(DOMAIN, LIST, ORDER, CELL).contains(name));
            if (name.startsWith(SWITCH) && (overruled || !obeyed)) {
                warnings.accept("ignored " + name + ": "
                        + (overruled
                                ? "the job's own mapping or binding decides"
                                : "Orrery pins by " + DOMAIN + " and " + LIST + ", with " + ORDER + " and " + CELL));
            }
        }
        if (overruled || decisive.isEmpty()) {
            return Optional.empty();
        }
        try {
            return Optional.of(
                    decisive.equals(SWITCH)
                            ? Binding.parse("none")
                            : Binding.of(
                                    decisive.equals(DOMAIN) ? domains() : list(),
                                    decisive + "=" + environment.get(decisive)));
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    Headline.INVALID_VALUE.with(decisive),
                    String.valueOf(e.getMessage()),
                    decisive.equals(DOMAIN)
                            ? "give core, socket, numa, node or cache1 to cache3; omp, auto or a number, and perhaps :platform, :compact or :scatter; or masks, as [f,f0]"
                            : "give CPUs, as 0,4-6; or all, allcores or allsocks, and perhaps :map=bunch, scatter or spread");
        }
    }

    private CpuPattern domains() {
        String value = value(DOMAIN);
        if (value.startsWith("[") && value.endsWith("]")) {
            return new CpuPattern.Listed(ItemLists.slurmMasks(value.substring(1, value.length() - 1)), true);
        }
        Level shape = SHAPES.get(value);
        if (shape != null) {
            return new CpuPattern.Objects(
                    shape, true, value(ORDER).isEmpty() ? CpuPattern.Order.COMPACT : order(value(ORDER)));
        }
        String[] parts = value.split(":", 2);
        String threads = value("OMP_NUM_THREADS").split(",", 2)[0];
        int size = switch (parts[0]) {
            case "auto" -> 0;
            case "omp" -> threads.isEmpty() ? Integer.MAX_VALUE : Allocation.parseCount(threads);
            default -> Allocation.parseCount(parts[0]);
        };
        return new CpuPattern.Domains(size, parts.length > 1 ? order(parts[1]) : CpuPattern.Order.COMPACT);
    }

    private CpuPattern list() {
        String[] parts = value(LIST).split(":", 2);
        if (Character.isDigit(value(LIST).charAt(0))) {
            return new CpuPattern.Listed(ItemLists.oneEach(value(LIST)), true);
        }
        if (parts.length > 1 && !parts[1].startsWith("map=")) {
            throw new IllegalArgumentException("'" + parts[1] + "' is not supported");
        }
        CpuPattern.Order order =
                parts.length > 1 ? order(parts[1].substring("map=".length())) : CpuPattern.Order.COMPACT;
        return switch (parts[0]) {
            case "all" -> new CpuPattern.Objects(Level.HWTHREAD, true, order);
            case "allcores", "" ->
                new CpuPattern.Objects(Level.CORE, value(CELL).equals("core"), order);
            case "allsocks" -> new CpuPattern.Objects(Level.SOCKET, false, order);
            default -> throw new IllegalArgumentException("'" + parts[0] + "' is neither a list nor a set of CPUs");
        };
    }

    private static CpuPattern.Order order(String word) {
        return switch (word) {
            case "platform", "range" -> CpuPattern.Order.PLATFORM;
            case "compact", "bunch" -> CpuPattern.Order.COMPACT;
            case "scatter", "spread" -> CpuPattern.Order.SCATTER;
            default -> throw new IllegalArgumentException("'" + word + "' is not an order");
        };
    }
}
