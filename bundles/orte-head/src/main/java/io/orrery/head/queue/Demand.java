package io.orrery.head.queue;

import io.orrery.api.JobSpec;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.placement.Placer;
import io.orrery.placement.Request;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.cluster.Usage;
import io.orrery.support.VariableNames;
import org.jspecify.annotations.Nullable;

/** What a job needs of a virtual machine. One thread uses it at a time. */
public final class Demand {
    public static final Variable<Boolean> STAGED = Variable.flag(
            VariableNames.ORTE_STAGED_EXECUTION,
            "Run more ranks than slots by starting each when a slot is free. Not for MPI programs");

    private final Request request;
    private final boolean staged;
    private final int inputRank;
    private @Nullable Cluster placedOn;
    private @Nullable Placement alone;

    public Demand(Request request, Settings settings, int inputRank) {
        this.request = request;
        this.inputRank = inputRank;
        staged = settings.get(STAGED);
        if (staged && inputRank == JobSpec.ALL_RANKS) {
            throw new ProblemException(
                    Headline.CONFLICT.with("--stdin all", "--staged"),
                    "ranks that start late would miss the input",
                    "give them a file to read");
        }
    }

    Request request() {
        return request;
    }

    /** Names what it may have to wait for. */
    String describe() {
        return (request.policy().resources().memoryNeed().isStated() ? "memory, " : "")
                + (request.policy().needsDevices() ? "slots, CPUs and GPUs" : "slots and CPUs");
    }

    boolean isStaged() {
        return staged;
    }

    /** Returns 0 until it has been placed. */
    public int size() {
        return alone == null ? 0 : alone.size();
    }

    /**
     * Returns what the job would get on an idle machine.
     *
     * @throws ProblemException if it does not fit there, and so never will
     */
    @SuppressWarnings("ReferenceEquality") // Comparing two clusters costs as much as placing.
    public Placement placementAlone(Cluster cluster) {
        if (alone == null || placedOn != cluster) {
            alone = Placer.place(request, cluster, new Usage());
            placedOn = cluster;
        }
        if (inputRank >= alone.size()) {
            throw new ProblemException(
                    Headline.NO_INPUT_RANK.with(inputRank),
                    "the job's last rank is " + (alone.size() - 1),
                    "give --stdin one of its ranks, all or none");
        }
        return alone;
    }
}
