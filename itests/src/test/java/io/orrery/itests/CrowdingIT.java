package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A resident DVM with more clients than descriptors, and with clients that are stuck. */
class CrowdingIT extends ShellTest {
    /** Holds a mount that never answers, as a dead NFS server's, and runs a command whose standard output is on it. */
    private static final String WITH_DEAD_OUTPUT = """
            import ctypes, os, subprocess, sys
            os.mkdir("dead")
            device = os.open("/dev/fuse", os.O_RDWR)
            options = f"fd={device},rootmode=40000,user_id=0,group_id=0".encode()
            assert ctypes.CDLL(None).mount(b"dead", b"dead", b"fuse", 0, options) == 0
            subprocess.Popen(sys.argv[1:], stdout=os.open("dead", os.O_PATH)).wait()
            """;

    private void startDvm(int descriptors, String options) throws Exception {
        environment.put("ORRERY_DVM", directory.getFileName().toString());
        sh("ulimit -n " + descriptors + "; orrery dvm start --bind-to none " + options)
                .ok();
    }

    /** Linux lists a connection in a backlog under its listener's name, in state 2. */
    private int clientsInQueue() throws Exception {
        return Integer.parseInt(sh("grep -c \" 02 .* @orrery-queue-$UID-$ORRERY_DVM$\" /proc/net/unix")
                .out()
                .strip());
    }

    private String dvmThreadsIn(String kernelFunction) {
        return "grep -l " + kernelFunction
                + " /proc/$(orrery dvm status --json | grep -oP '\"pid\":\\K\\d+')/task/*/wchan";
    }

    @Test
    void fiveHundredClientsWaitTheirTurnWhilePsAndKillWork() throws Exception {
        startDvm(1024, "--host localhost:4");
        sh("orrery submit --detach -n 4 sleep 100").ok();
        Running crowd =
                start("ulimit -n 1024; seq 500 | xargs -P500 -I@ sh -c 'true | orrery submit -n 1 echo @ 2>&1' | cat");
        await("all have come", () -> jobStates().size() - 1 + clientsInQueue() == 500);
        int queued = clientsInQueue();
        assertThat(queued).isPositive();
        Running inJava = start("$DISTRIBUTION/libexec/orrery submit -n 1 echo java");
        Running interrupted = start("exec orrery submit -n 1 touch ran");
        await("they wait too", () -> clientsInQueue() == queued + 2);
        interrupted.signal("TERM");
        assertThat(interrupted.finish().status()).isEqualTo(143);

        sh("orrery kill 1").ok();

        assertThat(crowd.finish().sortedLines())
                .isEqualTo(IntStream.rangeClosed(1, 500)
                        .mapToObj(Integer::toString)
                        .sorted()
                        .toList());
        assertThat(inJava.finish().ok()).isEqualTo("java\n");
        assertThat(directory.resolve("ran")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"64, -n 16", "2, --oversubscribe -n 16", "64, --detach -n 4"})
    void aJobThatWasAcceptedHasItsDescriptors(int slots, String options) throws Exception {
        startDvm(300, "--host localhost:" + slots);
        sh("seq 24 | xargs -P24 -I@ orrery submit " + options + " sleep 0.05").ok();
        await("all have ended", () -> jobStates().isEmpty());

        assertThat(sh("orrery ps --all --json").json().get("jobs").findValuesAsText("state"))
                .hasSize(24)
                .containsOnly("succeeded");
    }

    @Test
    void stoppingAFullDvmTellsThoseInItsQueue() throws Exception {
        startDvm(256, "--host localhost:1");
        sh("orrery submit --detach sleep 100").ok();
        Running crowd = start("for i in $(seq 30); do orrery submit touch ran 2>&1 & done | cat");
        await("all have come", () -> jobStates().size() - 1 + clientsInQueue() == 30);

        sh("orrery dvm stop").ok();

        assertThat(crowd.finish().out().lines().filter(line -> line.startsWith("orrery: error:")))
                .hasSize(30);
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "submit"})
    void aFifoThatNobodyOpensDelaysNeitherTheTimeLimitNorOthers(String command) throws Exception {
        startDvm("--host localhost:8 --bind-to none");
        sh("mkfifo fifo events").ok();
        var stuck = new ArrayList<Running>();
        for (String option :
                List.of("--app fifo", "--hostfile fifo true", "--am fifo true", "--report-events events sleep 100")) {
            stuck.add(start("orrery " + command + " -n 1 --timeout 1 " + option));
        }
        assertThat(sh("orrery submit -n 1 echo on").ok()).isEqualTo("on\n");
        for (Running one : stuck) {
            one.finish().failedWith(110, "time limit");
        }
        sh("orrery dvm stop").ok();
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "submit"})
    void aSignalEndsACommandThatIsReadingAFifo(String command) throws Exception {
        startDvm("");
        sh("mkfifo fifo").ok();
        Running stuck = start("exec orrery " + command + " --hostfile fifo true");
        start("exec >fifo; touch opened; exec sleep 100");
        await("it is being read", () -> Files.exists(directory.resolve("opened")));

        stuck.signal("TERM");

        assertThat(stuck.finish().status()).isEqualTo(143);
    }

    @Test
    void aClientWhoseOutputIsOnADeadMountHoldsUpNoOther() throws Exception {
        Needs.root();
        Needs.programs("python3", "unshare");
        Needs.that(Files.exists(Path.of("/dev/fuse")), "/dev/fuse");
        startDvm("");
        write("dead.py", WITH_DEAD_OUTPUT);
        Running stuck = start("exec unshare --mount python3 dead.py orrery submit -n 1 echo lost");
        await("the DVM is stuck on it", () -> !sh(dvmThreadsIn("fuse")).out().isEmpty());

        assertThat(sh("orrery submit -n 1 echo on").ok()).isEqualTo("on\n");
        stuck.process().children().forEach(ProcessHandle::destroy);
        stuck.finish();
        sh("orrery dvm stop").ok();
    }
}
