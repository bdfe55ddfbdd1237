package io.orrery.node.wireup;

import io.orrery.base.ProblemException;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.Ranges;
import java.util.List;

/** The port numbers that a job may use on all its nodes, as Cray's PMI needs. */
public final class JobPorts {
    private static final int LAST_PORT = 65_535;
    private static final Variable<String> RANGE = Variable.of(
                    "wireup_base_ports",
                    ValueType.parsedBy("ports such as 11000-11999", JobPorts::checked),
                    "11000-11999",
                    "The TCP ports that are shared out among running jobs, for wireup components that ask")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<Integer> PER_JOB = Variable.of(
                    "wireup_base_ports_per_job", ValueType.intBetween(1, LAST_PORT), 2, "How many of those a job gets")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);
    public static final List<Variable<?>> VARIABLES = List.of(RANGE, PER_JOB);

    private JobPorts() {}

    private static String checked(String list) {
        Ranges.parse(list, LAST_PORT);
        return list;
    }

    /** @param settings the virtual machine's */
    static List<Integer> of(int block, Settings settings) {
        int count = settings.get(PER_JOB);
        List<Integer> ports = Ranges.parse(settings.get(RANGE), LAST_PORT).stream()
                .skip((long) block * count)
                .limit(count)
                .boxed()
                .toList();
        if (ports.size() < count) {
            throw new ProblemException(
                    "no ports are left for the job",
                    block + " running jobs hold all of " + settings.get(RANGE),
                    "widen " + RANGE);
        }
        return ports;
    }
}
