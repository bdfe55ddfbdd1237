package io.orrery.placement.policy;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.mca.Origin;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.Dialect;
import io.orrery.support.VariableNames;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * All that a job's variables say about its placement.
 *
 * @param hwthreadsAreCpus whether a hardware thread counts as a CPU, in place of a core
 * @param avoidLocal whether to keep ranks off the head's machine
 */
public record Policy(
        Mapping mapping,
        Ranking ranking,
        Binding binding,
        boolean oversubscribe,
        boolean hwthreadsAreCpus,
        boolean avoidLocal,
        Resources resources) {
    private static final Variable<Mapping> MAP_BY = Variable.of(
                    VariableNames.RMAPS_BASE_MAPPING_POLICY,
                    ValueType.parsedBy(Mapping.SYNTAX, Mapping::parse),
                    Mapping.DEFAULT,
                    "--map-by. Default: core for up to 2 ranks, else numa")
            .atLevel(1);
    private static final Variable<Ranking> RANK_BY = Variable.of(
                    VariableNames.RMAPS_BASE_RANKING_POLICY,
                    ValueType.parsedBy(Ranking.SYNTAX, Ranking::parse),
                    Ranking.DEFAULT,
                    "--rank-by. Default: as --map-by, else slot")
            .atLevel(1);
    private static final Variable<Binding> BIND_TO = Variable.of(
                    VariableNames.HWLOC_BASE_BINDING_POLICY,
                    ValueType.parsedBy(Binding.SYNTAX, Binding::parse),
                    Binding.DEFAULT,
                    "--bind-to. Default: the object of --map-by; else core for up to 2 ranks, and numa above")
            .atLevel(1);
    private static final Variable<Boolean> OVERSUBSCRIBE = Variable.flag(
                    VariableNames.RMAPS_BASE_OVERSUBSCRIBE, "Allow more ranks than slots")
            .atLevel(1);
    private static final Variable<Boolean> NO_OVERSUBSCRIBE = Variable.flag(
            VariableNames.RMAPS_BASE_NO_OVERSUBSCRIBE, "Refuse more ranks than slots, whatever a weaker source says");
    private static final Variable<Boolean> HWTHREADS = Variable.flag(
                    VariableNames.HWLOC_BASE_USE_HWTHREADS_AS_CPUS, "Count a hardware thread, not a core, as a CPU")
            .atLevel(1);
    private static final Variable<Boolean> AVOID_LOCAL =
            Variable.flag(VariableNames.RMAPS_BASE_NO_SCHEDULE_LOCAL, "Keep ranks off the launcher's node");

    private static final Variable<HydraObjects> HYDRA_MAP_BY = Variable.of(
                    VariableNames.HWLOC_BASE_BINDING_ORDER,
                    ValueType.parsedBy(
                            "an OBJECT or OBJECT:N",
                            text -> text.isEmpty()
                                    ? HydraObjects.NONE
                                    : HydraObjects.parse(text)
                                            .orElseThrow(
                                                    () -> new IllegalArgumentException("'" + text + "' is no object"))),
                    HydraObjects.NONE,
                    "Hydra's -map-by: the objects over which a node's bindings cycle. Default: those of -bind-to")
            .atLevel(3);

    public static List<Variable<?>> variables() {
        var variables = new ArrayList<Variable<?>>(List.of(
                MAP_BY, RANK_BY, BIND_TO, HYDRA_MAP_BY, OVERSUBSCRIBE, NO_OVERSUBSCRIBE, HWTHREADS, AVOID_LOCAL));
        variables.addAll(Resources.variables());
        return variables;
    }

    /** Mapping or binding to hardware threads makes them the CPUs, as in Open MPI. */
    public Policy {
        hwthreadsAreCpus |= mapping.level() == Level.HWTHREAD || binding.level().orElse(null) == Level.HWTHREAD;
    }

    /** Returns the mapping as it was given. */
    public static Mapping mappingOf(Settings settings) {
        return settings.get(MAP_BY);
    }

    /** Returns whether a hardware thread counts as a CPU. */
    public static boolean countsThreads(Settings settings) {
        return settings.get(HWTHREADS)
                || settings.get(MAP_BY).level() == Level.HWTHREAD
                || settings.get(BIND_TO).level().orElse(null) == Level.HWTHREAD;
    }

    /**
     * @param variables what the job adds to its first program's environment
     * @param sharesNodes whether other jobs may run beside it
     * @throws ProblemException if two variables conflict
     */
    public static Policy of(Settings settings, Map<String, String> variables, boolean sharesNodes) {
        Mapping mapping = settings.get(MAP_BY);
        var yes = new ArrayList<Origin.Source>();
        var no = new ArrayList<Origin.Source>();
        if (mapping.oversubscribe().isPresent()) {
            (mapping.oversubscribe().get() ? yes : no)
                    .add(settings.origin(MAP_BY).source());
        }
        if (settings.get(OVERSUBSCRIBE)) {
            yes.add(settings.origin(OVERSUBSCRIBE).source());
        }
        if (settings.get(NO_OVERSUBSCRIBE)) {
            no.add(settings.origin(NO_OVERSUBSCRIBE).source());
        }
        int weaker =
                yes.isEmpty() ? 1 : no.isEmpty() ? -1 : Collections.min(yes).compareTo(Collections.min(no));
        if (weaker == 0) {
            throw new ProblemException(Headline.OVERSUBSCRIPTION_CONFLICT.text(), "both are given", "give one");
        }
        Dialect dialect = settings.get(Dialect.VARIABLE);
        // Whoever says how many ranks a node takes in its turn has counted its slots.
        boolean allowedByDefault =
                dialect != Dialect.OPENMPI || (mapping.kind() == Mapping.Kind.ROUND && mapping.perObject() > 0);
        Resources resources = Resources.of(settings, mapping, sharesNodes);
        return new Policy(
                dialect == Dialect.HYDRA && mapping.kind() == Mapping.Kind.DEFAULT && !settings.isSet(MAP_BY)
                        ? Mapping.parse("round")
                        : mapping,
                settings.get(RANK_BY),
                bindingOf(settings, variables, resources),
                weaker < 0 || (no.isEmpty() && allowedByDefault),
                settings.get(HWTHREADS),
                settings.get(AVOID_LOCAL),
                resources);
    }

    private static Binding bindingOf(Settings settings, Map<String, String> variables, Resources resources) {
        Mapping mapping = settings.get(MAP_BY);
        Binding binding = settings.get(BIND_TO);
        boolean mapsToCpus = mapping.level() != Level.BOARD
                || mapping.cpusPerRank() > 0
                || mapping.kind() == Mapping.Kind.GPU
                || mapping.kind() == Mapping.Kind.AUTO;
        if (IntelPinning.isMentionedIn(settings.environment()) || IntelPinning.isMentionedIn(variables)) {
            var environment = new HashMap<>(settings.environment());
            environment.putAll(variables);
            binding = new IntelPinning(environment)
                    .binding(binding.isGiven() || mapsToCpus, settings::warn)
                    .orElse(binding);
        }
        boolean hydra = settings.get(Dialect.VARIABLE) == Dialect.HYDRA;
        if (!binding.isGiven()) {
            boolean wantsCpus = mapping.cpusPerRank() > 0
                    || mapping.kind() == Mapping.Kind.AUTO
                    || resources.gpus().canLeadCpus();
            return hydra && !wantsCpus && !settings.isSet(BIND_TO) ? Binding.parse("none") : binding;
        }
        HydraObjects order = settings.get(HYDRA_MAP_BY);
        boolean hydrasWay = binding.pattern().orElse(null) instanceof CpuPattern.Hydra
                || (!mapsToCpus && (hydra || !order.text().isEmpty()));
        Optional<HydraObjects> bound = hydrasWay ? HydraObjects.parse(binding.text()) : Optional.empty();
        if (binding.pattern().isPresent() && (mapping.level() != Level.BOARD || mapping.kind() == Mapping.Kind.AUTO)) {
            throw new ProblemException(
                    Headline.CONFLICT.with("mapping by " + mapping, "binding to " + binding),
                    "both choose each rank's CPUs",
                    "give one, or map by slot or node");
        }
        // Under Hydra's dialect any binding wraps around where the CPUs do not suffice.
        return bound.isEmpty()
                ? (hydra ? binding.allowingOverload() : binding)
                : Binding.of(
                        new CpuPattern.Hydra(bound.get(), order.text().isEmpty() ? bound.get() : order),
                        binding.text());
    }

    /** Returns whether the nodes' GPUs and network cards must be known. */
    public boolean needsDevices() {
        return resources.gpus().dealing() != GpuPolicy.Dealing.NONE
                || (binding.pattern().orElse(null) instanceof CpuPattern.Hydra hydra
                        && !(hydra.bound().device() + hydra.mapped().device()).isEmpty());
    }

    /** Returns whether each rank's GPUs are chosen first, and its CPUs beside them. */
    public boolean gpusLead() {
        return resources.gpus().canLeadCpus()
                && binding.pattern().isEmpty()
                && (mapping.kind() == Mapping.Kind.GPU
                        || (mapping.level() == Level.BOARD
                                && (!binding.isGiven() || mapping.kind() == Mapping.Kind.AUTO)));
    }

    /** Returns whether CPUs go to a node's ranks in the order of those, and not by a mapping to objects. */
    public boolean bindsByLocalRank() {
        return binding.pattern().isPresent() || mapping.kind() == Mapping.Kind.AUTO || gpusLead();
    }

    public Policy withMapping(Mapping other) {
        return new Policy(other, ranking, binding, oversubscribe, hwthreadsAreCpus, avoidLocal, resources);
    }

    /**
     * Refuses a policy that was given as firmly as a rankfile, which decides them all. A site's defaults give way.
     *
     * @throws ProblemException if there is one
     */
    public void requireNoneBeside(String rankFile, Origin origin, Settings settings) {
        Map<Variable<?>, Boolean> decided = Map.of(
                MAP_BY,
                mapping.kind() != Mapping.Kind.DEFAULT || mapping.cpusPerRank() > 0,
                RANK_BY,
                true,
                BIND_TO,
                binding.level().orElse(null) != Level.CORE && binding.level().orElse(null) != Level.HWTHREAD);
        for (Variable<?> variable : List.of(MAP_BY, RANK_BY, BIND_TO)) {
            if (decided.getOrDefault(variable, false)
                    && settings.origin(variable).source().compareTo(origin.source()) <= 0) {
                throw new ProblemException(
                        Headline.BAD_RANKFILE.with(
                                rankFile + " conflicts with " + variable + "=" + settings.get(variable)),
                        "a rankfile decides mapping, ranking and binding",
                        "give one or the other");
            }
        }
    }

    /** Returns this policy for a job whose ranks take turns, and so may outnumber the slots. */
    public Policy staged() {
        return new Policy(mapping, ranking, binding, true, hwthreadsAreCpus, avoidLocal, resources.staged());
    }

    /** Returns the level whose objects count as CPUs on a machine. */
    public Level cpuLevel(Topology machine) {
        return hwthreadsAreCpus || machine.objects(Level.CORE).isEmpty() ? Level.HWTHREAD : Level.CORE;
    }

    /** Removes those of a virtual machine's defaults that a job's own variables contradict. */
    public static void removeOverruled(Map<String, String> defaults, Map<String, String> own) {
        if (own.containsKey(OVERSUBSCRIBE.name())
                || own.containsKey(NO_OVERSUBSCRIBE.name())
                || own.getOrDefault(MAP_BY.name(), "").toLowerCase(Locale.ROOT).contains("oversub")) {
            defaults.remove(OVERSUBSCRIBE.name());
            defaults.remove(NO_OVERSUBSCRIBE.name());
        }
    }
}
