package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.api.DvmEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A DVM that goes on from its journal. {@code -Djournal.kills=N} kills it more often. */
class JournalIT extends ShellTest {
    private static final int KILLS = Integer.getInteger("journal.kills", 12);
    private static final String OPTIONS = "--host localhost:3 --journal journal";

    private Result script(String text) throws Exception {
        return sh(CampaignIT.FUNCTIONS + text);
    }

    private long dvmPid() throws Exception {
        return sh("orrery dvm status --json").json().get("pid").asLong();
    }

    private static void kill(long pid) throws Exception {
        ProcessHandle.of(pid).orElseThrow().destroyForcibly();
        awaitGone(List.of(pid));
    }

    /** Each run notes in which life of the DVM it started, which it learns from its daemon's pid. */
    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void noPrintedJobIsLostAndNoRecordedOneRunsAgain() throws Exception {
        var dice = new Random(1);
        Path journal = directory.resolve("journal");
        write("printed", "");
        var lifeOfPid = new HashMap<String, Integer>();
        var lifeOfEnd = new HashMap<String, Integer>();
        for (int life = 0; life < KILLS; life++) {
            startDvm(OPTIONS);
            long pid = dvmPid();
            lifeOfPid.put(Long.toString(pid), life);
            long before = Files.size(journal);
            Running manager = start(CampaignIT.FUNCTIONS + """
                    note='sleep 0.0$((ORRERY_JOB % 3)); echo $ORRERY_JOB.${ORRERY_TASK-} $ORRERY_DAEMON_PID >>runs; [ $((ORRERY_JOB % 5)) != 0 ]'
                    while job=$(one --retries 1 "$note") && echo $job. >>printed &&
                        job=$(one --after-any $job --array 1-4 "$note"); do printf "$job.%s\\n" 1 2 3 4 >>printed; sleep 0.05; done""");
            if (life % 4 != 3) {
                await("the journal grows", () -> Files.size(journal) > before);
            }
            if (life == 0) {
                await("a job ends", () -> !recordedEnds().isEmpty() && Files.size(directory.resolve("printed")) > 0);
            }
            // The moment of the kill is the input here, and any must do.
            Thread.sleep(dice.nextInt(300));
            kill(pid);
            manager.finish();
            for (String ended : recordedEnds()) {
                lifeOfEnd.putIfAbsent(ended, life);
            }
        }
        startDvm(OPTIONS);
        lifeOfPid.put(Long.toString(dvmPid()), KILLS);
        sh("orrery wait --all");
        List<String> printed = Files.readAllLines(directory.resolve("printed"));
        List<String[]> runs = Files.readAllLines(directory.resolve("runs")).stream()
                .map(line -> line.split(" "))
                .toList();
        assertThat(printed).isNotEmpty().doesNotHaveDuplicates();
        assertThat(recordedEnds()).containsAll(printed);
        assertThat(runs.stream().map(run -> run[0]).collect(Collectors.toSet())).containsAll(printed);
        assertThat(lifeOfEnd).isNotEmpty();
        assertThat(runs)
                .allMatch(
                        run -> lifeOfPid.get(run[1]) <= lifeOfEnd.getOrDefault(run[0], KILLS),
                        "starts before its end is recorded");
    }

    /** Returns JOB.TASK for each end in the journal; the task of a whole job is empty. */
    private Set<String> recordedEnds() throws IOException {
        var ends = new HashSet<String>();
        var mapper = new ObjectMapper();
        for (String line : Files.readAllLines(directory.resolve("journal"))) {
            if (line.matches(".*\"record\":\"(ended|task_\\w+)\".*\"crc\":\"\\w+\"}")) {
                JsonNode record = mapper.readTree(line);
                ends.add(record.get("job").asText() + "." + record.path("task").asText());
            }
        }
        return ends;
    }

    @Test
    void whatIsInterruptedRunsAgainUnlessItsOwnerHasGone() throws Exception {
        startDvm(OPTIONS);
        script(
                        "one \"echo run; $gate\"; one --after 1 'echo follower'; one --hold --key k true; orrery kill $(one --hold true)")
                .ok();
        Running attached = start("orrery submit -n 1 --bind-to none sh -c '" + SLEEP + "'");
        rankPids(1);
        await("the first run", () -> sh("orrery logs 1").ok().equals("run\n"));
        sh("ORRERY_DVM=other-$ORRERY_DVM orrery dvm start " + OPTIONS).failedWith(1, "is in use");
        sh("orrery dvm stop; printf '{\"version\":1,\"rec' >>journal").ok();
        assertThat(attached.finish().status()).isEqualTo(143);

        assertThat(sh("orrery dvm start " + OPTIONS).err()).contains("cut short");
        assertThat(script("touch go; orrery wait 2 && one --key k false && one true && orrery wait 6")
                        .ok())
                .isEqualTo("3\n6\n");
        assertThat(sh("orrery ps --all --json").json().get("jobs").findValuesAsText("reason"))
                .containsExactly("succeeded", "succeeded", "null", "cancelled", "cancelled", "succeeded");
        assertThat(sh("orrery logs 1").ok())
                .startsWith("run\n")
                .endsWith("run\n")
                .contains("interrupted");
        List<DvmEvent> events =
                sh("orrery events").ok().lines().map(DvmEvent::fromJson).toList();
        assertThat(events)
                .extracting(DvmEvent::sequence)
                .isSorted()
                .doesNotHaveDuplicates()
                .startsWith(1L);
        assertThat(events).extracting(DvmEvent::kind).containsOnlyOnce(DvmEvent.Kind.RESUMED);

        sh("orrery dvm stop; sed -i '2s/follower/followed/' journal; cp journal copy; orrery dvm start " + OPTIONS)
                .failedWith(1, "line 2 is damaged");
        sh("cmp journal copy").ok();
    }

    /** The end of an allocation may reach the ranks first. */
    @Test
    void aRankThatIsKilledJustBeforeItsDvmHasNotFailed() throws Exception {
        startDvm(OPTIONS);
        script("one '[ -e go ] || { " + SLEEP + "; }'").ok();
        long rank = rankPids(1).get(0);
        sh("kill " + rank + "; orrery dvm stop; touch go").ok();
        startDvm(OPTIONS);
        sh("orrery wait 1").ok();
    }

    @Test
    void aFullDiskRefusesNewJobsAndLosesNone() throws Exception {
        Needs.root();
        environment.put("ORRERY_DVM", directory.getFileName().toString());
        write("inside", CampaignIT.FUNCTIONS + """
                mkdir disk; mount -t tmpfs -o size=64k none disk
                orrery dvm start --host localhost:1 --journal disk/journal || exit
                one "$gate" >printed; cat /dev/zero >disk/filler 2>/dev/null
                while one true >>printed; do :; done
                touch go; orrery wait --all || exit
                rm disk/filler; one true >>printed; orrery wait --all; orrery dvm stop
                orrery dvm start --host localhost:1 --journal disk/journal; orrery ps --all --json; orrery dvm stop""");
        Result result = sh("unshare -m bash inside");
        assertThat(result.err())
                .contains("cannot write the journal", "space left")
                .doesNotContain("cut short");
        JsonNode jobs = result.json().get("jobs");
        assertThat(jobs.findValuesAsText("id")).isEqualTo(Files.readAllLines(directory.resolve("printed")));
        assertThat(jobs.findValuesAsText("reason")).containsOnly("succeeded");
    }

    /** This file must open in every later release. */
    @Test
    void aJournalOfVersion1GoesOn() throws Exception {
        Files.copy(RESOURCES.resolve("journal-version-1.jsonl"), directory.resolve("journal"));
        startDvm(OPTIONS);
        sh("orrery release --all; orrery wait --all")
                .failedWith(1, "3 jobs failed", "job 2 (bad)", "task 2 (two words)");
        JsonNode jobs = sh("orrery ps --all --json").json().get("jobs");
        assertThat(StreamSupport.stream(jobs.spliterator(), false)
                        .map(job -> job.get("reason").asText()))
                .containsExactly("succeeded", "exit", "dependency", "exit", "succeeded");
        assertThat(jobs.get(0).toString())
                .contains("\"labels\":{\"stage\":\"one\"}", "\"key\":\"first\"", "\"priority\":3");
        assertThat(jobs.get(1).get("attempt").asInt()).isEqualTo(1);
        assertThat(jobs.get(3).at("/tasks/succeeded").asInt()).isEqualTo(2);
        assertThat(script("one --key first false").ok()).isEqualTo("1\n");
    }
}
