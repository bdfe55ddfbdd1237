package io.orrery.ras.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.base.ProblemException;
import io.orrery.mca.Settings;
import io.orrery.ras.Allocation;
import io.orrery.testing.TestSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlurmSourceTest {
    /** Takes variables without their prefix, as in {@code NODELIST=a TASKS_PER_NODE=2}. */
    private static Allocation read(String variables) {
        return new SlurmSource().allocation(settings(variables));
    }

    private static Settings settings(String variables) {
        var environment = new HashMap<String, String>();
        for (String variable : variables.split(" ")) {
            environment.put("SLURM_" + variable.split("=")[0], variable.split("=")[1]);
        }
        return TestSettings.inEnvironment(environment);
    }

    private static final String TWO_GROUPS = " HET_SIZE=2 JOB_NODELIST=z TASKS_PER_NODE=1"
            + " JOB_ID_HET_GROUP_0=3 JOB_NODELIST_HET_GROUP_0=z TASKS_PER_NODE_HET_GROUP_0=1 CPUS_PER_TASK_HET_GROUP_0=4"
            + " JOB_ID_HET_GROUP_1=4 JOB_NODELIST_HET_GROUP_1=n[2-3] TASKS_PER_NODE_HET_GROUP_1=3,1";

    @Test
    void aHeterogeneousJobHasTheNodesOfAllGroups() {
        assertThat(read("JOB_ID=3" + TWO_GROUPS).slots()).hasToString("{z=1, n2=3, n3=1}");
        assertThat(new SlurmSource().cpusPerSlotByNode(settings("JOB_ID=3" + TWO_GROUPS)))
                .isEqualTo(Map.of("z", 4, "n2", 1, "n3", 1));
    }

    @Test
    void theGroupsOfTheJobThatSubmittedThisOneDoNotCount() {
        assertThat(read("JOB_ID=9" + TWO_GROUPS).slots()).hasToString("{z=1}");
    }

    @Test
    void aGroupsMalformedVariableIsNamedInFull() {
        assertThatThrownBy(() -> read("JOB_ID=3" + TWO_GROUPS + " TASKS_PER_NODE_HET_GROUP_1=x"))
                .hasMessageContaining("SLURM_TASKS_PER_NODE_HET_GROUP_1=x");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            JOB_NODELIST=n[09-11],a TASKS_PER_NODE=2(x3),1              | {n09=2, n10=2, n11=2, a=1} | 1
            NODELIST=a,b JOB_CPUS_PER_NODE=8,3 CPUS_PER_TASK=4          | {a=2, b=1}                 | 4
            JOB_NODELIST=a TASKS_PER_NODE=3 JOB_CPUS_PER_NODE=8         | {a=3}                      | 1
            JOB_NODELIST=n[1-4] STEP_NODELIST=n3 TASKS_PER_NODE=5       | {n3=5}                     | 1
            JOB_NODELIST=a,b,a TASKS_PER_NODE=1,2,3                     | {a=4, b=2}                 | 1
            """)
    void readsNodesInSlurmsOrder(String variables, String slots, int cpusPerSlot) {
        assertThat(read(variables).slots()).hasToString(slots);
        assertThat(read(variables).cpusPerSlot()).isEqualTo(cpusPerSlot);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            JOB_ID=1                                            | neither SLURM_JOB_NODELIST nor SLURM_NODELIST
            JOB_NODELIST=n[1-2 TASKS_PER_NODE=1                 | SLURM_JOB_NODELIST=n[1-2
            JOB_NODELIST=a,b TASKS_PER_NODE=1                   | counts for 1 nodes
            JOB_NODELIST=a TASKS_PER_NODE=2(x0)                 | SLURM_TASKS_PER_NODE=2(x0)
            JOB_NODELIST=a TASKS_PER_NODE=1(x999999),1(x999999) | passes the limit
            JOB_NODELIST=a TASKS_PER_NODE=1 CPUS_PER_TASK=0     | SLURM_CPUS_PER_TASK=0
            """)
    void namesTheVariableThatIsMalformed(String variables, String message) {
        assertThatThrownBy(() -> read(variables))
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MEM_PER_NODE=300                                      | {a=300, b=300}
            MEM_PER_CPU=100 JOB_CPUS_PER_NODE=8,3                 | {a=800, b=300}
            MEM_PER_CPU=100 JOB_CPUS_PER_NODE=8,3 MEM_PER_NODE=500 | {a=800, b=500}
            MEM_PER_CPU=100 JOB_CPUS_PER_NODE=8                   | {}
            MEM_PER_NODE=0                                        | {}
            MEM_PER_NODE=much                                     | {}
            """)
    void memoryIsGrantedByNodeOrByCpu(String variables, String mebibytes) {
        var granted = new TreeMap<>(new SlurmSource().memoryByNode(settings("JOB_NODELIST=a,b " + variables)));
        granted.replaceAll((node, bytes) -> bytes >> 20);
        assertThat(granted).hasToString(mebibytes);
    }

    @Test
    void eachGroupHasItsOwnMemory() {
        assertThat(new SlurmSource()
                        .memoryByNode(settings("JOB_ID=3 MEM_PER_NODE=9 MEM_PER_NODE_HET_GROUP_1=2" + TWO_GROUPS)))
                .isEqualTo(Map.of("n2", 2L << 20, "n3", 2L << 20));
    }
}
