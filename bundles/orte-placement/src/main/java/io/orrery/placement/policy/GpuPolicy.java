package io.orrery.placement.policy;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.VariableNames;
import java.util.List;

/**
 * Which GPUs a job's ranks get, and which they see.
 *
 * @param perRank how many each rank gets, where the dealing is {@link Dealing#COUNTED}
 * @param ranksPerGpu how many ranks then share each
 * @param tiles whether a tile counts as a GPU
 */
public record GpuPolicy(
        Dealing dealing, int perRank, int ranksPerGpu, boolean tiles, GpuBinding binding, Visibility visibility) {
    public static final GpuPolicy NONE = new GpuPolicy(Dealing.NONE, 0, 1, false, GpuBinding.DEFAULT, Visibility.OWN);

    public enum Dealing {
        /** The job asks for none, and nothing is hidden from it. */
        NONE,
        /** So many for each rank, which may be none. */
        COUNTED,
        /** All that are free, evenly. */
        ALL,
        /** Each rank shares all those that are nearest to it. */
        CLOSEST,
        LISTED
    }

    public enum Visibility {
        OWN,
        /** All of the job's on the node, the rank's own first. */
        FIRST,
        /** All of the job's on the node, in their order. */
        ALL
    }

    private static final int MAX = 1024;
    private static final Variable<Integer> PER_RANK = Variable.of(
                    VariableNames.RMAPS_BASE_GPUS_PER_RANK,
                    ValueType.intBetween(-1, MAX),
                    -1,
                    "--gpus-per-rank. 0 hides all GPUs, and -1 leaves them alone")
            .atLevel(1);
    private static final Variable<Integer> RANKS_PER_GPU = Variable.of(
                    VariableNames.RMAPS_BASE_RANKS_PER_GPU,
                    ValueType.intBetween(0, MAX),
                    0,
                    "--ranks-per-gpu; 0 if it is not wanted")
            .atLevel(1);
    private static final Variable<Boolean> TILES = Variable.flag(
                    VariableNames.RMAPS_BASE_GPU_TILES, "Count each tile of an Intel GPU as a GPU")
            .atLevel(2);
    private static final Variable<GpuBinding> BINDING = Variable.of(
                    VariableNames.RMAPS_BASE_GPU_BINDING,
                    ValueType.parsedBy(GpuBinding.SYNTAX, GpuBinding::parse),
                    GpuBinding.DEFAULT,
                    "--gpu-bind")
            .atLevel(1);
    private static final Variable<String> VISIBILITY = Variable.of(
                    VariableNames.RMAPS_BASE_GPU_VISIBILITY,
                    ValueType.parsedBy("own or first", word -> Keywords.keyword(word, List.of("own", "first"))),
                    "own",
                    "--gpu-visibility")
            .atLevel(1);
    static final List<Variable<?>> VARIABLES = List.of(PER_RANK, RANKS_PER_GPU, TILES, BINDING, VISIBILITY);

    /** @throws ProblemException if two options conflict */
    static GpuPolicy of(Settings settings, Mapping mapping) {
        GpuBinding binding = settings.get(BINDING);
        int perRank = agreed(
                settings.get(PER_RANK),
                binding.kind() == GpuBinding.Kind.PER_TASK ? binding.count() : -1,
                -1,
                "--gpus-per-rank",
                "--gpu-bind " + binding);
        int sharing = agreed(
                settings.get(RANKS_PER_GPU),
                binding.kind() == GpuBinding.Kind.SINGLE ? binding.count() : 0,
                0,
                "--ranks-per-gpu",
                "--gpu-bind " + binding);
        if (mapping.kind() == Mapping.Kind.GPU) {
            sharing = agreed(
                    sharing,
                    mapping.perObject() > 0 ? mapping.perObject() : 0,
                    0,
                    "--ranks-per-gpu",
                    "--map-by " + mapping);
            perRank = perRank < 0 ? 1 : perRank;
        }
        if (sharing > 1 && perRank >= 0 && perRank != 1) {
            throw conflict("--gpus-per-rank " + perRank, "sharing a GPU among " + sharing + " ranks");
        }
        if (perRank == 0 && mapping.kind() == Mapping.Kind.GPU) {
            throw conflict("--gpus-per-rank 0", "--map-by " + mapping);
        }
        Dealing dealing = binding.kind() == GpuBinding.Kind.LISTED
                ? Dealing.LISTED
                : perRank >= 0 || sharing > 0
                        ? Dealing.COUNTED
                        : mapping.kind() == Mapping.Kind.AUTO
                                ? Dealing.ALL
                                : binding.kind() == GpuBinding.Kind.CLOSEST ? Dealing.CLOSEST : Dealing.NONE;
        Visibility visibility = binding.kind() == GpuBinding.Kind.NONE
                ? Visibility.ALL
                : settings.get(VISIBILITY).equals("first") ? Visibility.FIRST : Visibility.OWN;
        return dealing == Dealing.NONE
                ? NONE
                : new GpuPolicy(
                        dealing,
                        perRank < 0 ? 1 : perRank,
                        Math.max(1, sharing),
                        settings.get(TILES),
                        binding,
                        visibility);
    }

    private static int agreed(int one, int other, int unset, String option, String otherOption) {
        if (one != unset && other != unset && one != other) {
            throw conflict(option + " " + one, otherOption);
        }
        return one != unset ? one : other;
    }

    private static ProblemException conflict(String one, String other) {
        return new ProblemException(Headline.CONFLICT.with(one, other), "both say how GPUs are dealt out", "give one");
    }

    /** Returns whether the number of GPUs limits the number of ranks. */
    public boolean limitsRanks() {
        return dealing == Dealing.COUNTED && perRank > 0;
    }

    /** Returns whether it picks each rank's GPUs without knowing its CPUs. */
    public boolean canLeadCpus() {
        return limitsRanks() || dealing == Dealing.LISTED;
    }

    /** Returns how many ranks so many GPUs serve. */
    public long ranksServedBy(int gpus) {
        return (long) (gpus / perRank) * ranksPerGpu;
    }

    /** Returns how many GPUs so many ranks take. */
    public long neededBy(long ranks) {
        return (ranks + ranksPerGpu - 1) / ranksPerGpu * perRank;
    }
}
