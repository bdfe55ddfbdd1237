package io.orrery.support;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.util.BitSet;
import java.util.List;

/**
 * The ranks that run in an xterm each.
 *
 * @param hold whether a window stays when its rank has ended
 */
public record XtermRanks(BitSet ranks, boolean hold) {
    public static final Variable<String> VARIABLE = Variable.string(
            VariableNames.ORTE_XTERM,
            "Ranks, as in 0,2-3 or -1 for all, that run in an xterm each. With ! at the end, the windows stay");
    /** @throws ProblemException if the list is malformed, or names a rank that the job lacks */
    public static XtermRanks of(Settings settings, int size) {
        String text = settings.get(VARIABLE);
        boolean hold = text.endsWith("!");
        String list = hold ? text.substring(0, text.length() - 1) : text;
        try {
            return new XtermRanks(
                    Ranges.parse(list.equals("-1") || list.equals("all") ? "0-" + (size - 1) : list, size - 1), hold);
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    Headline.INVALID_VALUE.with("--xterm"),
                    String.valueOf(e.getMessage()),
                    "name ranks of the job, as in 0,2-3; or -1 for all");
        }
    }

    public List<String> command(int rank) {
        return hold
                ? List.of("xterm", "-T", "Rank " + rank, "-hold", "-e")
                : List.of("xterm", "-T", "Rank " + rank, "-e");
    }
}
