package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.api.DvmEvent;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Arrays, dependencies, retries and the commands that follow them, on a resident DVM. */
class CampaignIT extends ShellTest {
    /** {@code one OPTIONS SCRIPT} detaches a job of one rank; {@code gate} is a script that waits for the file go. */
    static final String FUNCTIONS = """
            one() { orrery submit --detach -n 1 --bind-to none "${@:1:$#-1}" sh -c "${!#}"; }
            gate='until [ -e go ]; do sleep 0.02; done'
            """;

    private Result script(String text) throws Exception {
        return sh(FUNCTIONS + text);
    }

    private JsonNode described(int job) throws Exception {
        return sh("orrery ps --json " + job).json();
    }

    @Test
    void noFailureLeavesWithTheHistory() throws Exception {
        startDvm("--host localhost:4 --mca orte_job_history_size 3");
        script("""
                one --name early --label stage=fit --label 'x=a b' 'exit 3'; orrery wait 1
                for i in 1 2 3 4 5; do orrery wait $(one --key k$i true); done
                one --array 1-299:2%3 'echo $ORRERY_JOB.$ORRERY_TASK >>tasks; [ $ORRERY_TASK != 17 ]'""").ok();
        sh("orrery wait --all")
                .failedWith(1, "2 jobs failed", "job 1 (early): rank 0", "1 of the 150 tasks of job 7", "task 17:");
        assertThat(sh("sort -u tasks").sortedLines()).hasSize(150).contains("7.1", "7.299");
        assertThat(sh("orrery wait 2 3,4; orrery ps").err()).contains("2 jobs had failures");
        assertThat(script("one --key k1 'touch again'; orrery wait $(one --after 2 true)")
                        .ok())
                .isEqualTo("2\n");
        assertThat(directory.resolve("again")).doesNotExist();
        JsonNode first = sh("orrery ps --all --json --label stage=fit").json().get("jobs");
        assertThat(first).hasSize(1);
        assertThat(first.get(0).toString())
                .contains("\"reason\":\"exit\"", "\"name\":\"early\"", "\"labels\":{\"stage\":\"fit\",\"x\":\"a b\"}");
        assertThat(described(7).at("/tasks/failures/0/task").asInt()).isEqualTo(17);
        assertThat(sh("orrery ps --failed").ok()).contains("early", "150/150,1-failed");
        sh("orrery wait --name erly").failedWith(1, "has that name");
    }

    @Test
    void eachWayToEndHasItsReason() throws Exception {
        startDvm("--host localhost:4");
        script("""
                one true; one 'exit 110'; one 'kill -SEGV $$'; one --timeout 0.1 'sleep 100'
                orrery kill $(one --hold true); one --after 1,2 true; orrery submit --detach -n 1 ./missing
                one --after 6 true; orrery wait --all""");
        assertThat(sh("orrery ps --all --json").json().get("jobs").findValuesAsText("reason"))
                .containsExactly(
                        "succeeded", "exit", "signal", "timeout", "cancelled", "dependency", "launch", "dependency");
        assertThat(sh("orrery logs 7").ok()).contains("orrery: error:", "./missing");
        assertThat(sh("orrery logs 6").ok()).contains("waited for job 2");
    }

    @Test
    void holdsPrioritiesAndDependenciesDecideTheOrder() throws Exception {
        startDvm("--host localhost:1");
        script("""
                one "$gate"; one --hold 'echo held >>order'; one 'echo plain >>order'; one 'echo later >>order'
                one --array 1-2 --priority 1 'echo task >>order'; one --after 1 --priority 2 'echo follower >>order'
                orrery hold 4""").ok();
        assertThat(sh("for job in 2 3 6; do orrery ps --why $job; done").ok())
                .isEqualTo("it is held\nit is queued behind 1 job, of which job 5 is next\nit waits for job 1\n");
        assertThat(sh("touch go; orrery wait 3 && orrery release --all && orrery wait --all && xargs <order")
                        .ok())
                .isEqualTo("follower task task plain held later\n");
        script("rm go; one \"$gate\"; one 'touch ran'; one --array 1-1000000 'touch ran'; orrery kill --all")
                .ok();
        assertThat(directory.resolve("ran")).doesNotExist();
        assertThat(script("one \"$gate\" && one true && orrery dvm stop").err()).contains("ended 2 jobs");
    }

    @Test
    void retriesAndItemsReachTheRanksAndTheirFiles() throws Exception {
        startDvm("--host localhost:2");
        write("items", "\uFEFFa\u00A0b \r\n \t\r\n$(touch ran); 'c'");
        write("out/sweep.2", "stale\n");
        script("""
                orrery wait $(one --each-line items --retries 1 --name sweep --output 'out/%x.%a' \\
                    'echo "$ORRERY_JOB $ORRERY_ATTEMPT [$ORRERY_ITEM]"; [ $ORRERY_TASK$ORRERY_ATTEMPT != 20 ]')""").ok();
        assertThat(sh("orrery logs 1 | grep -v orrery:").ok())
                .isEqualTo("1 0 [a\u00A0b ]\n1 0 [$(touch ran); 'c']\n1 1 [$(touch ran); 'c']\n");
        assertThat(sh("orrery logs --task 2 1").ok()).contains("retry 1 of 1");
        assertThat(directory.resolve("out/sweep.2.1")).hasContent("stale");
        assertThat(sh("orrery submit --array 1-3 -n 1 printenv ORRERY_TASK").sortedLines())
                .containsExactly("1", "2", "3");
        Result used = sh("orrery submit --retries 2 -n 1 sh -c 'echo $ORRERY_ATTEMPT; exit 5'");
        used.failedWith(5, "retry 2 of 2");
        assertThat(used.out()).isEqualTo("0\n1\n2\n");
        assertThat(sh("orrery submit --output tag -n 1 echo x").ok()).matches("(?s).*<stdout>:.*x\n");
    }

    @Test
    void eventsAndLogsAreReplayedAndFollowed() throws Exception {
        startDvm("--host localhost:2");
        script("one --name first \"echo early; $gate; echo late\"").ok();
        Running events = start("orrery events --follow --since 1");
        Running logs = start("orrery logs --follow 1");
        await("the first line", () -> read(logs.out()).equals("early\n"));
        script("touch go; orrery wait 1 && one --array 4-5%1 --retries 1 'echo $ORRERY_TASK; [ $ORRERY_ATTEMPT = 1 ]'")
                .ok();
        assertThat(logs.finish().ok()).isEqualTo("early\nlate\n");
        assertThat(sh("orrery logs --follow 2 | grep -v orrery: | xargs").ok()).isEqualTo("4 4 5 5\n");
        String all = sh("orrery wait 2 && orrery events").ok();
        List<DvmEvent> replayed = all.lines().map(DvmEvent::fromJson).toList();
        assertThat(replayed.stream()
                        .map(event -> event.sequence() + " " + event.kind() + " " + event.job() + "."
                                + event.task().orElse(0)))
                .startsWith(
                        "1 SUBMITTED 1.0",
                        "2 STARTED 1.0",
                        "3 ENDED 1.0",
                        "4 SUBMITTED 2.0",
                        "5 STARTED 2.4",
                        "6 RETRYING 2.4")
                .endsWith("13 ENDED 2.0");
        await("the follower", () -> read(events.out()).lines().count() == 12);
        sh("orrery dvm stop").ok();
        assertThat(events.finish().ok()).isEqualTo(all.substring(all.indexOf('\n') + 1));

        startDvm("");
        assertThat(script("orrery wait $(one true); cat orrery-$ORRERY_DVM-1.out.1; orrery logs 1")
                        .ok())
                .isEqualTo("early\nlate\n");
    }

    @Test
    void backfillDelaysNoJobThatWaits() throws Exception {
        startDvm("--host localhost:3 --mca queue backfill");
        script("""
                one --timeout 1000 "$gate"; orrery submit --detach -n 3 --bind-to none sh -c 'echo wide >>order'
                one --timeout 2000 'echo long >>order'; orrery wait $(one --timeout 500 'echo short >>order')
                touch go; orrery wait --all""").ok();
        assertThat(sh("uniq order | xargs").ok()).isEqualTo("short wide long\n");
    }

    @Test
    void badInputSubmitsNothing() throws Exception {
        startDvm("--host localhost:1");
        write("blank", " \n");
        write("file", "a\n");
        Map<String, String> faults = Map.of(
                "--array 5-1", "from 5",
                "--array 1,2", "such as 1-100",
                "--array 1-999999999", "at most",
                "--array %2", "only a limit",
                "--array 1-2 --each-line file", "conflicts",
                "--each-line blank", "no line",
                "--after 7", "has no job 7",
                "--label stage", "KEY=VALUE",
                "--output %z", "followed by",
                "--output file/x", "not a directory");
        for (Map.Entry<String, String> fault : faults.entrySet()) {
            script("one " + fault.getKey() + " true").failedWith(1, fault.getValue());
        }
        sh("orrery submit --output log true").failedWith(1, "needs --detach");
        sh("orrery wait").failedWith(1, "lacks its JOB");
        sh("orrery kill --all 1").failedWith(1, "two ways");
        assertThat(sh("orrery ps --all --json").json().get("jobs")).isEmpty();
    }
}
