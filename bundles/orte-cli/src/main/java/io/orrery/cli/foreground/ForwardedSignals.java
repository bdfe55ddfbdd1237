package io.orrery.cli.foreground;

import io.orrery.linux.Signals;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.TextFile;
import io.orrery.support.VariableNames;
import java.util.BitSet;

/** The value of {@code ess_base_forward_signals}: the signals that the launcher passes to the ranks. */
public final class ForwardedSignals {
    /** Open MPI's, without SIGXFSZ, which the launcher's own output can cause. */
    private static final String USUAL = "USR1,USR2,ALRM,ABRT,URG,XCPU,VTALRM,PROF,PWR,SYS,TRAP,TSTP,CONT";

    /** The others end the job, cannot be caught, or tell the launcher about itself. */
    private static final String ON_REQUEST = "WINCH,IO,XFSZ";

    public static final Variable<ForwardedSignals> VARIABLE = Variable.of(
                    VariableNames.ESS_BASE_FORWARD_SIGNALS,
                    ValueType.parsedBy(
                            "none, or signals' names or numbers, separated by commas", ForwardedSignals::new),
                    new ForwardedSignals(""),
                    "More signals to pass from the launcher to the ranks, of WINCH, IO and XFSZ; or none, to pass not even the usual ones")
            .withSynonym("ess_hnp_forward_signals");

    private final String text;
    private final BitSet signals = new BitSet();

    private ForwardedSignals(String text) {
        this.text = text;
        if (text.strip().equalsIgnoreCase("none")) {
            return;
        }
        signals.or(parse(USUAL));
        BitSet wanted = parse(text);
        wanted.andNot(signals);
        signals.or(wanted);
        wanted.andNot(parse(ON_REQUEST));
        if (!wanted.isEmpty()) {
            throw new IllegalArgumentException(Signals.describe(wanted.nextSetBit(0))
                    + " cannot be passed on; these can: " + (USUAL + "," + ON_REQUEST).replace(",", ", "));
        }
    }

    private static BitSet parse(String list) {
        var signals = new BitSet();
        for (String word : TextFile.words(list.replace(',', ' '))) {
            signals.set(Signals.parse(word));
        }
        return signals;
    }

    BitSet toBitSet() {
        return (BitSet) signals.clone();
    }

    @Override
    public String toString() {
        return text;
    }
}
