package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The resident DVM on one machine. */
class DvmIT extends ShellTest {
    private static final String JAVA_CLIENT = "$DISTRIBUTION/libexec/orrery";
    private static final String AS_NOBODY = "setpriv --reuid nobody --regid nogroup --clear-groups env TMPDIR=/tmp ";

    private long dvmPid() throws Exception {
        return sh("orrery dvm status --json").json().get("pid").asLong();
    }

    @ParameterizedTest
    @ValueSource(strings = {"orrery", JAVA_CLIENT})
    void aJobGetsWhatItWouldFromRun(String client) throws Exception {
        environment.put("ONLY_AT_START", "1");
        startDvm("");
        environment.remove("ONLY_AT_START");
        write("report", """
                echo "$V ${ONLY_AT_START-unset} $PWD $(umask) $(ulimit -s) $(ulimit -c) $(cat) $(f)"
                printf '[%s]' "$@" | od -An -tx1; ls /proc/$$/fd; echo err >&2; exit 5""");
        String caller =
                "mkdir -p 'a b'; cd 'a b'; umask 027; ulimit -Ss 4000 -Sc 7; f() { echo fn; }; export -f f; echo in | V=$'\\xff' %s -n 1 bash ../report '' $'\\xfe\\n' -n";
        Result submitted = sh(caller.formatted(client + " submit"));
        Result ran = sh(caller.formatted("orrery run"));
        assertThat(submitted.out()).isEqualTo(ran.out()).contains("unset " + directory + "/a b 0027 4000 7 in fn");
        submitted.failedWith(5, "err\n", "exited with status 5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"orrery", JAVA_CLIENT})
    void streamsAndFilesAreTheClients(String client) throws Exception {
        startDvm("--host localhost:2");
        assertThat(sh("head -c 30000000 /dev/urandom >in; " + client + " submit -n 1 cat <in | cmp - in")
                        .ok())
                .isEmpty();
        assertThat(sh(client + " submit --app <(echo -np 1 echo x) --hostfile <(echo localhost) <&- 2>&-")
                        .ok())
                .isEqualTo("x\n");
        assertThat(sh(client + " submit -n 2 yes | head -1").status()).isEqualTo(141);
        assertThat(sh(client
                                + " submit -n 2 sh -c 'seq -f o%.0f 50000 & seq -f e%.0f 50000 >&2; wait' 2>&1 | grep -cEx '[oe][0-9]+'")
                        .ok())
                .isEqualTo("200000\n");
        sh(client + " submit --timeot 1 true").failedWith(1, "unknown option", "--timeout");
    }

    @ParameterizedTest
    @ValueSource(strings = {"orrery", JAVA_CLIENT})
    void signalsReachTheJob(String client) throws Exception {
        startDvm("");
        Running job = start(
                "exec " + client
                        + " submit -n 1 sh -c 'trap \"echo got; touch got\" USR1; echo $$ >new; mv new pid.0; while :; do sleep 0.05; done' 2>err");
        List<Long> pids = rankPids(1);
        job.signal("USR1");
        await("the rank has it", () -> Files.exists(directory.resolve("got")));
        job.signal("INT");
        assertThat(job.finish()).extracting(Result::status, Result::out).containsExactly(130, "got\n");
        awaitGone(pids);
    }

    @Test
    void jobsStartInOrderAndEveryEndingFreesItsSlots() throws Exception {
        startDvm("--host localhost:2");
        sh("orrery submit --detach -n 1 sleep 100; orrery submit --detach -n 2 sh -c 'echo wide >>order'; orrery submit --detach -n 1 sh -c 'echo narrow >>order; exit 3'; orrery submit --detach -n 2 true")
                .ok();
        await("the first runs", () -> jobStates().equals(List.of("running", "queued", "queued", "queued")));
        sh("orrery submit -n 3 true").failedWith(1, "cannot place 3 ranks");
        assertThat(sh("orrery ps --why 3").ok()).contains("queue");
        sh("orrery kill 4 --signal USR1").failedWith(1, "still queued");
        sh("orrery kill 4 && orrery kill 1").ok();
        sh("orrery wait 3").failedWith(3, "rank 0");
        assertThat(read(directory.resolve("order"))).isEqualTo("wide\nwide\nnarrow\n");
        assertThat(sh("orrery ps --all --json").json().get("jobs").findValuesAsText("status"))
                .containsExactly("143", "0", "3", "143");
        sh("orrery submit -n 2 ./missing").failedWith(127, "missing");
        assertThat(sh("orrery dvm status --json")
                        .json()
                        .at("/nodes/0/used_slots")
                        .asInt(-1))
                .isZero();
    }

    @Test
    void concurrentJobsGetDifferentCpus() throws Exception {
        Needs.that(Runtime.getRuntime().availableProcessors() > 1, "two CPUs");
        startDvm("--use-hwthread-cpus --bind-to hwthread");
        assertThat(
                        sh("for i in 0 1; do orrery submit -n 1 sh -c \"grep Cpus_allowed_list /proc/self/status; touch $i; until [ -e $((1 - i)) ]; do sleep 0.02; done\" & done; wait")
                                .sortedLines())
                .hasSize(2)
                .doesNotHaveDuplicates();
    }

    @Test
    void aDetachedJobIsFoundAgainWhileTheHistoryLasts() throws Exception {
        startDvm("--mca orte_job_history_size 2");
        assertThat(sh("umask 077; orrery submit --detach -n 1 sh -c 'echo out; echo err >&2; exit 4'")
                        .ok())
                .isEqualTo("1\n");
        sh("orrery wait 1").failedWith(4, "exited with status 4");
        assertThat(sh("stat -c %a orrery-$ORRERY_DVM-1.out; sort orrery-$ORRERY_DVM-1.out")
                        .ok())
                .matches("600\nerr\norrery: error: rank 0 .* exited with status 4\nout\n");
        assertThat(sh("orrery wait 1 --json || true")
                        .json()
                        .at("/ranks/0/exit_code")
                        .asInt())
                .isEqualTo(4);
        assertThat(sh("orrery ps 1").ok()).contains("failed", "status 4");
        assertThat(sh("orrery kill 1").err()).contains("already ended");
        sh("orrery submit true && orrery submit true && orrery submit true && orrery wait 1")
                .failedWith(4, "exited with status 4");
        sh("orrery wait 2 && orrery ps 2").failedWith(1, "has no job 2", "succeeded", "orte_job_history_size");
        sh("orrery wait 99").failedWith(1, "has no job 99");
        sh("orrery wait one").failedWith(1, "not a job's id");
    }

    @Test
    void psShowsRanksWithTheirSamplesAndKillPicksOne() throws Exception {
        startDvm("--host localhost:2");
        sh("orrery submit --detach --mca orte_stat_history_size 2 sh -c '" + SLEEP + "'")
                .ok();
        List<Long> pids = rankPids(2);
        sh("orrery kill 1 --rank 2").failedWith(1, "no rank 2");
        sh("orrery kill 1 --rank 1 --signal stop").ok();
        await(
                "two samples",
                () -> sh("orrery ps 1 --json").json().at("/ranks/0/samples").size() == 2);
        String oldest = "/ranks/0/samples/0/time";
        JsonNode first = sh("orrery ps 1 --json").json().at(oldest);
        await(
                "a third sample",
                () -> !sh("orrery ps 1 --json").json().at(oldest).equals(first));
        JsonNode ranks = sh("orrery ps 1 --json").json().get("ranks");
        assertThat(ranks.findValuesAsText("state")).containsExactly("sleeping", "stopped");
        assertThat(ranks.at("/0/samples"))
                .hasSize(2)
                .allMatch(sample -> sample.get("resident_bytes").asLong() > 100_000);
        assertThat(sh("orrery ps 1").ok())
                .containsPattern("1 +\\S+ +" + pids.get(1) + " +stopped +never-joined +\\S+ \\S+ +\\S+ \\S+\n");
        assertThat(sh("orrery ps --why 1").ok()).contains("stopped");
        sh("orrery kill 1 --rank 0 --signal 9; orrery wait 1").failedWith(137, "rank 0");
    }

    @Test
    void theOptionsOfStartAreDefaults() throws Exception {
        write("site.conf", "orte_tag_output = 1\n");
        startDvm("--host localhost:1 --oversubscribe -n 2 -x A=dvm --am site.conf");
        assertThat(sh("cd /; orrery submit printenv A").sortedLines())
                .containsExactly("[1,0]<stdout>:dvm", "[1,1]<stdout>:dvm");
        assertThat(sh("orrery submit -n 1 -x A=own --mca orte_tag_output 0 printenv A")
                        .ok())
                .isEqualTo("own\n");
        sh("orrery submit --nooversubscribe true").failedWith(1, "cannot place 2 ranks");
        assertThat(sh("orrery submit --mca routed_radix 2 true").err())
                .contains("ignored routed_radix", "belongs to the DVM");
    }

    @Test
    void aKilledOrStalledClientHarmsOnlyItsJob() throws Exception {
        startDvm("--host localhost:12");
        for (int i = 0; i < 6; i++) {
            start("orrery submit -n 1 yes | sleep 100");
        }
        Running stopped = start("exec orrery submit -n 1 sleep 100");
        Running killed = start("exec orrery submit -n 2 sh -c 'trap \"\" TERM; " + SLEEP + "'");
        List<Long> pids = rankPids(2);
        await("all run", () -> jobStates().size() == 8);
        stopped.signal("STOP");
        killed.signal("KILL");
        awaitGone(pids);
        assertThat(sh("orrery submit -n 5 echo on").sortedLines()).hasSize(5);
        await("seven are left", () -> jobStates().size() == 7);
        sh("orrery dvm stop").ok();
    }

    @Test
    void waitingClientsCostNoThreadsAndLeaveNoDescriptors() throws Exception {
        startDvm("--host localhost:1");
        String count = "ls /proc/" + dvmPid() + "/%s | wc -l";
        sh("orrery submit true; orrery submit --detach sleep 100").ok();
        await("it runs", () -> jobStates().equals(List.of("running")));
        int descriptors = Integer.parseInt(sh(count.formatted("fd")).ok().strip());
        Running burst = start(
                "for i in $(seq 200); do (sleep 100 | orrery submit echo $i) & done; until [ $(wc -l </proc/$$/fd/1) = 200 ]; do sleep 0.1; done; kill $(pgrep -P $(jobs -p | paste -sd,) -x sleep)");
        await("all wait", () -> jobStates().size() == 201);
        assertThat(Integer.parseInt(sh(count.formatted("task")).ok().strip())).isLessThan(70);
        sh("orrery kill 2").ok();
        assertThat(burst.finish().out().lines()).hasSize(200).doesNotHaveDuplicates();
        await(
                "the descriptors are closed",
                () -> Integer.parseInt(sh(count.formatted("fd")).ok().strip()) <= descriptors);
    }

    @ParameterizedTest
    @ValueSource(strings = {"orrery", JAVA_CLIENT})
    void withoutADvmTheClientSaysWhatToDo(String client) throws Exception {
        startDvm("");
        sh("orrery dvm start").failedWith(1, "already running", "orrery dvm stop");
        Running job = start(client + " submit -n 1 sh -c '" + SLEEP + "'");
        List<Long> pids = rankPids(1);
        long dvm = dvmPid();
        ProcessHandle.of(dvm).orElseThrow().destroyForcibly();
        job.finish().failedWith(1, "has ended", "orrery dvm start");
        awaitGone(pids);
        sh(client + " submit true").failedWith(1, "no DVM named", "orrery dvm start");
        assertThat(sh(client + " submit --help").ok()).contains("--detach", "Examples:");
        sh("orrery dvm start --hostfile absent").failedWith(1, "absent");
        sh("ORRERY_DVM=a/b " + client + " ps").failedWith(1, "ORRERY_DVM");
        startDvm("");
        sh("TMPDIR=/nowhere " + client + " ps").ok();
    }

    @Test
    void stoppingEndsTheJobsAndTellsTheirClients() throws Exception {
        startDvm("--host localhost:1");
        long dvm = dvmPid();
        Running running = start("orrery submit sh -c '" + SLEEP + "'");
        List<Long> pids = rankPids(1);
        Running queued = start("orrery submit touch ran");
        await("it waits", () -> jobStates().size() == 2);
        sh("orrery dvm stop && ! ls tmp/orrery-* && orrery dvm start").ok();
        assertThat(pids).noneMatch(ShellTest::isAlive);
        running.finish().failedWith(143);
        queued.finish().failedWith(143);
        assertThat(directory.resolve("ran")).doesNotExist();
        awaitGone(List.of(dvm));
    }

    @Test
    void anotherUserCanNeitherUseItNorStandInForIt() throws Exception {
        Needs.root();
        Needs.programs("setpriv", "python3");
        startDvm("");
        sh("orrery submit --detach -n 1 sleep 100").ok();
        // A client that knows the owner's socket, and speaks the protocol.
        String client = """
                python3 -c '
                import os, socket, sys
                s = socket.socket(socket.AF_UNIX); s.connect("\\0orrery-dvm-0-" + os.environ["ORRERY_DVM"])
                body = "".join(f + "\\0" for f in ["orrery1", "18", "0", "0"] + ["-1"] * 16 + ["/", str(len(sys.argv) - 1)] + sys.argv[1:]).encode()
                try:
                    socket.send_fds(s, [b"\\0" + len(body).to_bytes(4, "big") + body], [0, 1, 2]); print(s.makefile("rb").read().decode()[:1])
                except OSError: print()'\s""";
        assertThat(sh(client + "ps | cat").ok()).contains("sleep 100").endsWith("A\n");
        for (String command : List.of("ps", "kill 1", "submit /bin/true", "dvm stop")) {
            assertThat(sh("cd /; " + AS_NOBODY + client + command + " | cat").ok())
                    .isEqualTo("\n");
        }
        assertThat(sh("orrery ps --all --json").json().get("jobs").findValuesAsText("state"))
                .containsExactly("running");
        Running squatter = start(
                "cd /; exec " + AS_NOBODY
                        + "python3 -uc 'import socket, time; s = socket.socket(socket.AF_UNIX); s.bind(\"\\0orrery-dvm-0-'$ORRERY_DVM'x\"); s.listen(); print(); time.sleep(100)'");
        await("it listens", () -> !read(squatter.out()).isEmpty());
        sh("ORRERY_DVM+=x; orrery submit true").failedWith(1, "another user");
        sh("ORRERY_DVM+=x; orrery dvm start").failedWith(1, "another user");
    }

    @Test
    void runLoadsNothingOfTheDvm() throws Exception {
        runCold();
        String classes = "ORRERY_CLASS_LIST=$PWD/classes orrery %s >/dev/null; grep -c ^io/orrery/dvm/ classes || true";
        assertThat(shUnseen(classes.formatted("run -n 1 true")).ok()).isEqualTo("0\n");
        assertThat(sh(classes.formatted("--help")).ok()).isNotEqualTo("0\n");
    }

    @Test
    void cleanRemovesOnlyWhatDeadRunsLeft() throws Exception {
        runCold();
        startDvm("");
        Running job =
                start("exec orrery run -n 1 sh -c 'setsid sleep 100 >/dev/null 2>&1 & echo $! >pid.1; " + SLEEP + "'");
        List<Long> pids = rankPids(2);
        assertThat(sh("orrery clean").ok()).doesNotContain(directory.toString(), "pid " + pids.get(0));
        List<ProcessHandle> watchdogs = job.process()
                .children()
                .filter(child -> child.info().commandLine().orElse("").contains("orrery-watchdog"))
                .toList();
        job.signal("STOP");
        watchdogs.forEach(ProcessHandle::destroyForcibly);
        job.signal("KILL");
        job.finish();
        assertThat(sh("orrery clean --dry-run").ok())
                .contains("would remove " + directory, "would end the rank with pid " + pids.get(0));
        assertThat(pids).allMatch(ShellTest::isAlive);
        assertThat(sh("orrery clean; ls tmp | grep -c -- -" + job.process().pid() + "- || true")
                        .ok())
                .endsWith("\n0\n");
        awaitGone(pids.subList(0, 1));
        assertThat(isAlive(pids.get(1))).isTrue();
        sh("orrery submit true").ok();
    }

    @Test
    void aJobWaitsForMemoryAndOneThatCanNeverFitIsRefused() throws Exception {
        environment.put("CUDA_VISIBLE_DEVICES", "4,7");
        startDvm("--host localhost:4 --bind-to none --mca orte_node_memory 4G");
        sh("orrery submit --detach -n 1 --memory 3G --gpus-per-rank 1 sleep 100; orrery submit --detach -n 2 --memory 1GiB true")
                .ok();
        await("the second waits", () -> jobStates().equals(List.of("running", "queued")));
        JsonNode node = sh("orrery dvm status --json").json().at("/nodes/0");
        assertThat(Stream.of("memory", "used_memory", "gpus", "used_gpus")
                        .map(field -> node.get(field).asLong()))
                .containsExactly(4L << 30, 3L << 30, 2L, 1L);
        assertThat(sh("orrery dvm status").ok()).containsPattern("localhost +4 +1 +4 GiB +3 GiB +2 +1 +up");
        sh("orrery submit -n 3 --memory 1.5G true").failedWith(1, "3 ranks of 1.5 GiB", "localhost has 4 GiB", "-n 2");
        sh("orrery submit --memory 512 true").failedWith(1, "512M");
        sh("orrery kill 1; orrery wait 2").ok();
    }
}
