package io.orrery.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.headline.Headline;
import java.util.EnumSet;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProblemCodeTest {
    private static Problem.Code codeOf(String what) {
        return new Problem(what, "", "").code();
    }

    @Test
    void eachHeadlineIsFoundAgainInItsText() {
        for (Headline headline : Headline.values()) {
            String text = headline.template().replace("{}", "x");

            assertThat(Headline.of(text)).contains(headline);
            assertThat(Headline.of(text + " on node7")).contains(headline);
        }
    }

    @Test
    void eachCodeHasAHeadline() {
        assertThat(Stream.of(Headline.values()).map(headline -> codeOf(headline.template())))
                .hasSameElementsAs(EnumSet.complementOf(EnumSet.of(Problem.Code.OTHER)));
    }

    @Test
    void aNameThatHoldsOtherHeadlinesDoesNotChangeTheCode() {
        for (Headline other : Headline.values()) {
            assertThat(codeOf(Headline.PROGRAM_NOT_FOUND.with(other.template())))
                    .isEqualTo(Problem.Code.PROGRAM_NOT_FOUND);
            assertThat(codeOf(Headline.BAD_WORKING_DIRECTORY.with(other.template())))
                    .isEqualTo(Problem.Code.BAD_DIRECTORY);
        }
    }

    /** Journals keep these words, so they must go on giving the same codes. */
    @Test
    void storedFailuresKeepTheirCodes() {
        Map.of(
                        "rank 1 on a (pid 7) exited with status 3", Problem.Code.RANK_FAILED,
                        "rank 0 of the spawned job 2 on a aborted the job with code 9", Problem.Code.ABORTED,
                        "cannot bind 9 ranks on a to core", Problem.Code.DOES_NOT_FIT,
                        "cannot bind a rank to the CPUs 0-3 on a", Problem.Code.LAUNCH_FAILED,
                        "the daemon on b cannot start", Problem.Code.DAEMON_START_FAILED,
                        "the daemon on b got SIGTERM", Problem.Code.NODE_LOST,
                        "the job passed its time limit of 0.5 s", Problem.Code.TIME_LIMIT,
                        "the job was interrupted by SIGTERM", Problem.Code.CANCELLED,
                        "the fabric is down", Problem.Code.OTHER,
                        "", Problem.Code.OTHER)
                .forEach((what, code) -> assertThat(codeOf(what)).as(what).isEqualTo(code));
    }

    @Test
    void aHeadlineRefusesTheWrongNumberOfValues() {
        assertThatThrownBy(Headline.CANNOT_PLACE::text).hasMessage("CANNOT_PLACE takes 1 values, got 0");
    }
}
