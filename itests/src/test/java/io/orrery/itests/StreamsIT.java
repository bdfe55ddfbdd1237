package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Input and output. */
class StreamsIT extends ShellTest {
    @Test
    void inputGoesWhereItIsSent() throws Exception {
        String count = " -n 2 sh -c 'echo $ORRERY_RANK:$(wc -c)' < <(head -c 30000000 /dev/zero)";
        assertThat(run(count).sortedLines()).containsExactly("0:30000000", "1:0");
        assertThat(run("--stdin 1" + count).sortedLines()).containsExactly("0:0", "1:30000000");
        assertThat(run("--stdin all" + count).sortedLines()).containsExactly("0:30000000", "1:30000000");
        assertThat(run("--stdin none" + count).sortedLines()).containsExactly("0:0", "1:0");
    }

    @Test
    void aRankNeedNotReadItsInput() throws Exception {
        assertThat(run("-n 2 --stdin all sh -c '[ $ORRERY_RANK = 0 ] || head -c 9000000 | wc -c' </dev/zero")
                        .ok())
                .isEqualTo("9000000\n");
    }

    @Test
    void binaryOutputIsUnchanged() throws Exception {
        sh("head -c 9000000 /dev/urandom >data; orrery run -n 1 cat data | cmp - data && orrery run -n 1 --line-buffered cat data | cmp - data")
                .ok();
    }

    @Test
    void linesOfBothStreamsStayWholeBehindASlowReader() throws Exception {
        Needs.programs("python3");
        assertThat(
                        run("-n 4 sh -c 'seq 100000 & seq 100000 | sed s/^/e/ >&2; wait' 2>&1 | ($RESOURCES/when-full && sort | uniq -c | awk '$1 == 4' | wc -l)")
                                .ok())
                .isEqualTo("200000\n");
    }

    @Test
    void aStalledReaderStopsTheRanksAndNotTheTimeLimit() throws Exception {
        Result result = sh(
                "mkfifo stalled; orrery run --timeout 2 -n 1 sh -c 'head -c 50000000 /dev/zero; touch done' 1<>stalled");
        result.failedWith(110, "time limit of 2 s");
        assertThat(directory.resolve("done")).doesNotExist();
    }

    @Test
    void aPromptAppearsWhileItsRankWaits() throws Exception {
        Running job = start(
                "orrery run -n 1 --tag-output sh -c 'printf ab; until [ -e go ]; do sleep 0.05; done; echo cd; echo e >&2'");
        await("the prompt", () -> read(job.out()).endsWith("ab"));
        write("go", "");
        assertThat(job.finish()).isEqualTo(new Result(0, "[1,0]<stdout>:abcd\n", "[1,0]<stderr>:e\n"));
    }

    @Test
    void formatsAreThoseOfOrte() throws Exception {
        assertThat(run("-n 1 --timestamp-output echo x").ok())
                .matches("\\w{3} \\w{3} [ \\d]\\d \\d\\d:\\d\\d:\\d\\d \\d{4}<stdout>:x\n");
        String document = "<mpirun>\n<stderr rank=\"0\">a&amp;b&#010;</stderr>\n</mpirun>\n";
        assertThat(run("-n 1 --xml --tag-output sh -c 'echo a\\&b >&2'")).isEqualTo(new Result(0, document, ""));
        assertThat(run("-n 1 --xml-file x sh -c 'echo a\\&b >&2'; cat x").ok()).isEqualTo(document);
    }

    @Test
    void eachRankCanHaveItsOwnFiles() throws Exception {
        assertThat(run("-n 11 --output-filename d printenv ORRERY_RANK").sortedLines())
                .hasSize(11);
        assertThat(directory.resolve("d/1/rank.07/stdout")).hasContent("7");
        assertThat(run("-n 1 --tag-output --output-filename d:nojobid,nocopy echo x")
                        .ok())
                .isEmpty();
        assertThat(directory.resolve("d/rank.0/stdout")).hasContent("[1,0]<stdout>:x");
    }

    @Test
    void outputThatCannotBeWrittenEndsTheJob() throws Exception {
        assertThat(run("-n 2 yes | head -1")).isEqualTo(new Result(141, "y\n", ""));
        run("-n 2 yes >/dev/full").failedWith(1, "No space left");
    }
}
