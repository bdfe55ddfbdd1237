package io.orrery.protocol;

import io.orrery.base.Problem;
import io.orrery.headline.Headline;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.Ranges;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.WireupJob;
import java.util.BitSet;

/** The TCP ports that jobs may be given, and how many a job's wire-up gets. */
public final class PortRange {
    /** The purpose of the ports that {@link WireupJob#ports} returns. */
    public static final String FOR_WIREUP = "wire-up";

    private static final int LAST_PORT = 65_535;

    public static final Variable<String> RANGE = Variable.of(
                    "wireup_base_ports",
                    ValueType.parsedBy("ports such as 11000-11999", PortRange::checked),
                    "11000-11999",
                    "The TCP ports that are shared out among running jobs, for wireup components that ask")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);
    public static final Variable<Integer> PER_JOB = Variable.of(
                    "wireup_base_ports_per_job",
                    ValueType.intBetween(1, LAST_PORT),
                    2,
                    "The least number of those that a job gets. It gets one for each program and one more")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);

    private PortRange() {}

    private static String checked(String list) {
        Ranges.parse(list, LAST_PORT);
        return list;
    }

    /** @param settings the virtual machine's */
    public static BitSet of(Settings settings) {
        BitSet ports = Ranges.parse(settings.get(RANGE), LAST_PORT);
        // To bind, this number means any port.
        ports.clear(0);
        return ports;
    }

    /** @param settings the virtual machine's */
    public static int countForWireup(Settings settings, JobMap map) {
        return Math.max(settings.get(PER_JOB), map.programSizes().size() + 1);
    }

    public static Problem shortage(String cause) {
        return new Problem(Headline.NO_PORTS.text(), cause, "widen " + RANGE);
    }
}
