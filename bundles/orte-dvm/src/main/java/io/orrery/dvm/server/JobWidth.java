package io.orrery.dvm.server;

import io.orrery.api.JobSpec;
import io.orrery.api.NodeStatus;
import io.orrery.api.Program;
import io.orrery.cli.jobline.JobLine;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.VariableNames;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * An upper estimate, from a job's description, of what it will run on the DVM's own node.
 *
 * @param ranks how many at one time
 * @param mayOversubscribe whether it may start although no slot is free
 */
record JobWidth(long ranks, boolean mayOversubscribe) {
    /** Makes the estimates for one DVM. */
    record Estimator(int nodes, int slotsOfNode, boolean oversubscribesByDefault) {
        // Placement declares these. Only their text matters here.
        private static final Variable<Boolean> OVERSUBSCRIBE =
                Variable.flag(VariableNames.RMAPS_BASE_OVERSUBSCRIBE, "Allow more ranks than slots");
        private static final Variable<String> MAP_BY =
                Variable.string(VariableNames.RMAPS_BASE_MAPPING_POLICY, "The mapping, with its modifiers");

        /** The largest node stands for the DVM's own, which the list does not mark. */
        static Estimator of(List<NodeStatus> nodes, Settings ofDvm) {
            return new Estimator(
                    Math.max(1, nodes.size()),
                    Math.max(1, nodes.stream().mapToInt(NodeStatus::slots).max().orElse(1)),
                    ofDvm.get(OVERSUBSCRIBE) || hasModifier(ofDvm.get(MAP_BY)));
        }

        JobWidth of(JobLine job) {
            return of(job.programs(), job.jobParameters(), job.invocation.environment());
        }

        JobWidth of(JobSpec job) {
            return of(job.programs(), job.parameters(), job.environment());
        }

        private JobWidth of(List<Program> programs, Map<String, String> parameters, Map<String, String> environment) {
            long ranks = 0;
            boolean oversubscribes = oversubscribesByDefault || allow(parameters) || allow(environment);
            for (Program program : programs) {
                ranks += program.ranks() == 0 ? slotsOfNode : program.ranks();
                oversubscribes |= allow(program.parameters());
            }
            long withinSlots = Math.min(ranks, slotsOfNode);
            return new JobWidth(
                    oversubscribes ? Math.max(withinSlots, (ranks + nodes - 1) / nodes) : withinSlots, oversubscribes);
        }

        /** A name may have an environment's prefix. A file of variables is not read, so it counts as allowing. */
        private static boolean allow(Map<String, String> variables) {
            for (Map.Entry<String, String> variable : variables.entrySet()) {
                String name = variable.getKey();
                if (name.endsWith(VariableNames.RMAPS_BASE_OVERSUBSCRIBE)
                        || name.endsWith(VariableNames.MCA_BASE_PARAM_FILE_PREFIX)
                        || name.endsWith(VariableNames.MCA_BASE_ENVAR_FILE_PREFIX)
                        || (name.endsWith(VariableNames.RMAPS_BASE_MAPPING_POLICY)
                                && hasModifier(variable.getValue()))) {
                    return true;
                }
            }
            return false;
        }

        private static boolean hasModifier(String mapping) {
            return mapping.toLowerCase(Locale.ROOT).replace("nooversub", "").contains("oversub");
        }
    }
}
