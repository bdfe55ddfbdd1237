package io.orrery.cli.plan;

import io.orrery.api.Plan;
import java.util.List;
import java.util.stream.IntStream;

/** Colours ranks by program. If they hold GPUs or memory, each gets its own colour, which marks both its cores and its devices. */
final class RankColours {
    private static final List<String> COLOURS = List.of(
            "#8fc1f5", "#f8b878", "#9fdca8", "#e3a6dd", "#f3e07c", "#8fdcd8", "#f5a3a3", "#b9b0f2", "#cfe08a",
            "#d9bf9f", "#a9d8f0", "#f7c6e0");

    /** Programs take only the first colours, which differ most. */
    private static final int PROGRAM_COLOURS = 6;

    private final Plan plan;
    private final boolean byRank;

    RankColours(Plan plan) {
        this.plan = plan;
        byRank = IntStream.range(0, plan.size())
                .anyMatch(rank ->
                        !plan.gpusOf(rank).isEmpty() || !plan.memoryOf(rank).isEmpty());
    }

    boolean isByRank() {
        return byRank;
    }

    /** Returns the colours of the first programs; none if ranks have their own. */
    List<String> ofPrograms(int programs) {
        return byRank ? List.of() : COLOURS.subList(0, Math.min(programs, PROGRAM_COLOURS));
    }

    /** @param localRank its index among the ranks of its node */
    String of(int rank, int localRank) {
        return COLOURS.get(byRank ? localRank % COLOURS.size() : plan.programOf(rank) % PROGRAM_COLOURS);
    }
}
