package io.orrery.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchJobsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            HOME=/ | ''
            JOB_ID=7 | ''
            SGE_ROOT=/sge | ''
            SLURM_JOB_ID= | ''
            SLURM_JOBID=7 | slurm-7
            SLURM_JOB_ID=7 PBS_JOBID=8 | slurm-7
            PBS_JOBID=7.server-01.example.org | pbs-7
            PBS_JOBID=7[3].server | pbs-7_3
            PBS_JOBID=7-3.server | pbs-7_3
            LSB_JOBID=7 LSB_JOBINDEX=0 | lsf-7
            LSB_JOBID=7 LSB_JOBINDEX=30 | lsf-7_30
            SGE_ROOT=/sge JOB_ID=7 SGE_TASK_ID=undefined | sge-7
            SGE_ROOT=/sge JOB_ID=7 SGE_TASK_ID=3 | sge-7_3
            """)
    void eachJobAndEachElementOfAnArrayHasItsOwnWord(String variables, String wanted) {
        Map<String, String> environment = Stream.of(variables.split(" "))
                .map(pair -> pair.split("=", -1))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        assertThat(BatchJobs.allocationOf(environment)).isEqualTo(wanted);
    }
}
