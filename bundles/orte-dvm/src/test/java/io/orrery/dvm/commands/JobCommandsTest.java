package io.orrery.dvm.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.api.Dvm;
import io.orrery.api.Job;
import io.orrery.api.JobResult;
import io.orrery.api.JobStatus;
import io.orrery.base.ProblemException;
import io.orrery.dvm.Doubles;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobCommandsTest {
    private final List<String> calls = new ArrayList<>();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    /** The DVM has one job, of two ranks, whose id is 1. */
    private CompletableFuture<Integer> kill(JobStatus.State state, String words) {
        Optional<Instant> started = Optional.of(Instant.EPOCH).filter(time -> state != JobStatus.State.QUEUED);
        Optional<JobResult> result = Optional.of(new JobResult(0, Optional.empty(), List.of()))
                .filter(ending -> state == JobStatus.State.SUCCEEDED);
        Job job = Doubles.of(
                Job.class,
                Map.of(
                        "id", none -> 1,
                        "status", none -> new JobStatus(1, "x", 2, Instant.EPOCH, started, Optional.empty(), result),
                        "result", none -> new CompletableFuture<>(),
                        "signal", arguments -> calls.add("signal " + Arrays.toString(arguments)),
                        "cancel", arguments -> calls.add("cancel " + Arrays.toString(arguments))));
        Dvm dvm = Doubles.of(
                Dvm.class,
                Map.of(
                        "name",
                        none -> "test",
                        "reasonOf",
                        id -> Optional.empty(),
                        "attach",
                        id -> Optional.of(job).filter(found -> id[0].equals(1))));
        return JobCommands.kill(Doubles.of(
                Request.class,
                Map.of("dvm", none -> dvm, "invocation", none -> Doubles.invocation(words, Map.of(), err))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            RUNNING | 1                | cancel [15]    | false
            QUEUED  | 1                | cancel [15]    | false
            QUEUED  | 1 --signal KILL  | cancel [9]     | false
            RUNNING | 1 --signal KILL  | signal [-1, 9] | true
            RUNNING | 1 --rank 1       | signal [1, 15] | true
            """)
    void killEndsAJobAndWaitsOrOnlySignalsIt(JobStatus.State state, String words, String call, boolean returnsAtOnce) {
        assertThat(kill(state, words).isDone()).isEqualTo(returnsAtOnce);
        assertThat(calls).containsExactly(call);
    }

    @ParameterizedTest
    @CsvSource({
        "RUNNING, 1 --signal 999, from 1 to 64",
        "RUNNING, 1 --signal 0, from 1 to 64",
        "RUNNING, 1 --rank 2, has no rank 2",
        "RUNNING, 1 --rank -1, invalid value for --rank",
        "QUEUED, 1 --signal USR1, still queued",
        "QUEUED, 1 --rank 0, still queued",
        "RUNNING, 2, has no job 2",
        "RUNNING, one, not a job's id"
    })
    void nonsenseIsRefusedAndReachesNoJob(JobStatus.State state, String words, String message) {
        assertThatThrownBy(() -> kill(state, words).getNow(0))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        refusal -> assertThat(refusal.problem().summary()).contains(message));
        assertThat(calls).isEmpty();
    }

    @Test
    void aJobThatHasEndedOnlyGetsAWarning() {
        assertThat(kill(JobStatus.State.SUCCEEDED, "1 --signal USR1")).isCompletedWithValue(0);
        assertThat(err).hasToString("orrery: warning: job 1 has already ended\n");
        assertThat(calls).isEmpty();
    }
}
