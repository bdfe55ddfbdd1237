package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The effects of ORTE's run-time parameters that one machine can show, and the rules between them. */
class ParametersIT extends ShellTest {
    /** Each row is the words after {@code orrery run}, and a pattern for all that it prints. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            --mca orte_fork_agent 'env A=1' -n 1 printenv A                          | 1
            --mca orte_forward_envars A=1,HOME --mca odls_base_inherited_envars PATH -n 1 printenv A HOME | 1 /.*
            --mca orte_cpu_type t --mca orte_cpu_model m -n 1 printenv OMPI_MCA_orte_cpu_type OMPI_MCA_orte_cpu_model | t m
            --mca orte_do_not_barrier 1 -n 1 printenv OMPI_MCA_orte_do_not_barrier   | 1
            --do-not-launch --display-map -n 1 touch ran; [ ! -e ran ]               | .*Process rank: 0.*
            --mca orte_set_default_slots 3 echo x                                    | x x x
            --mca orte_set_default_slots none echo x                                 | x
            --mca orte_set_default_slots so --do-not-launch --display-allocation true | .*slots=[1-9].*state=UP =+
            --display-devel-allocation -n 1 true                                     | .*ALLOCATED NODES.*daemon=0 cpus=.*
            --mca ras_base_display_alloc 1 --leave-session-attached -n 1 true        | .*deprecated.*daemon=0 cpus=.*
            --mca orte_show_resolved_nodenames 1 --display-allocation --host localhost,127.0.0.1 true | .*aliases.*127.0.0.1.*
            --default-hostfile <(echo localhost slots=3) echo x                      | x x x
            --output-proctable -n 1 sh -c 'until grep -q "(0," out; do sleep 0.05; done; echo $$' >out 2>&1; cat out | Process table.* = \\(0, \\S+, sh, (\\d+)\\) \\1
            --show-progress --host localhost:101 true                                | .*daemons reported: 1/1 .*launched: 100/101 .*launched: 101/101
            -q --mca orte_hetero_nodes 1 -n 1 false; echo $?                         | 1
            -d -n 1 --mca pmix ext orrery probe                                      | (?!.*reports).*job 1 is queued.*created the session directory.*
            --mca orte_debug_verbose 5 -n 1 true                                     | .*daemon 0 reports Started.*
            --mca orte_progress_thread_debug 1 -n 1 true                             | .*the event thread waits.*
            --mca orte_timing 1 -n 1 true                                            | Timing of job 1.*allocate.*start ranks.*run.*
            --mca orte_timing_details 1 --mca orte_timing 0 -n 1 echo x              | x
            --mca orte_timing_file t -n 1 echo x; echo -; cat t                      | x - Timing of job 1.*
            --mca orte_timing_file /no/t -n 1 true 2>err; echo -; cat err            | - .*warning.*/no/t.*Timing of job 1.*
            --mca orte_daemon_cores 0 --bind-to none -n 1 sh -c 'taskset -cp $PPID; [ $(nproc) = '$(nproc)' ]' | .*list: \\d+(,\\d+)?
            --mca orte_allowed_exit_without_sync 1 -n 1 bash -c 'echo cmd=init pmi_version=1 >&3; read -r x <&3; echo ok' | ok
            --mca orte_abort_on_non_zero_status 0 --oversubscribe --report-events log -n 3 sh -c 'until [ "$(grep -sc rank_ended log)" = $((2 - PMI_RANK)) ]; do sleep 0.05; done; exit $((PMI_RANK * 4))'; echo $? | .*rank 1.* 4
            --enable-recovery --max-restarts 2 -n 1 sh -c '[ $ORRERY_RESTARTS. = 2. ] && exec echo third; kill -9 $$' | .*restart 1 of 2.*restart 2 of 2.*third.*
            --max-restarts 1 -n 1 sh -c 'echo try; exit 3'; echo $?                  | (?!.*try.*try).*turns recovery on.* 3
            --max-restarts 1 --mca orte_abort_on_non_zero_status 0 -n 1 sh -c 'echo once; exit 3'; echo $? | .*once.*once.* 3
            """)
    void aParameterHasItsEffect(String words, String pattern) throws Exception {
        assertThat(sh("exec 2>&1; { orrery run " + words + "; } | cat")
                        .ok()
                        .strip()
                        .replaceAll("\\s+", " "))
                .matches(pattern);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --mca orte_tmpdir_base . --mca orte_local_tmpdir_base .  | orte_local_tmpdir_base
            --mca orte_tmpdir_base . --mca orte_remote_tmpdir_base . | orte_remote_tmpdir_base
            --mca orte_no_session_dirs /nfs,$PWD/t                   | orte_no_session_dirs
            --mca orte_allocation_required 1                         | allocation
            --mca orte_fork_agent absent                             | absent
            --mca orte_daemon_cores 9999                             | 9999
            --default-hostfile absent                                | absent
            --report-events unix:absent                              | absent
            --xterm 5                                                | up to 0
            --debug --debugger 'absent @np@ : missing'               | absent, missing
            """)
    void aBadValueStartsNothing(String options, String named) throws Exception {
        assertThat(run(options + " -n 1 touch ran"))
                .matches(result -> result.status() != 0)
                .extracting(Result::err)
                .asString()
                .contains("orrery: error:", named);
        assertThat(directory.resolve("ran")).doesNotExist();
    }

    @Test
    void twoHaveNoMeaningAndSayWhy() throws Exception {
        List<String> names = List.of("hetero_nodes", "map_stddiag_to_stderr");
        String warnings = run(names.stream()
                                .map(name -> "--mca orte_" + name + " 1 ")
                                .collect(Collectors.joining()) + "true")
                .err();
        assertThat(warnings.lines()).hasSize(2);
        assertThat(names).allMatch(name -> warnings.contains("orte_" + name + " has no effect: "));
    }

    @Test
    void sessionDirectoriesGoWhereTheyAreToldOrNowhere() throws Exception {
        Mpi.OPEN_MPI_4.build(this, "world.c");
        String listing = " -n 1 sh -c './app >/dev/null; ls base'; echo -; ls base";
        assertThat(sh("mkdir base; orrery run --mca orte_tmpdir_base base" + listing)
                        .ok())
                .matches("orrery-\\S+\n-\n");
        assertThat(run("--mca orte_local_tmpdir_base base" + listing).ok()).matches("orrery-\\S+\n-\n");
        write("base/precious", "");
        assertThat(
                        run("--mca orte_tmpdir_base base --mca orte_create_session_dirs 0 -n 2 sh -c 'ls base; ./app >/dev/null'")
                                .ok())
                .startsWith("precious\n");
        assertThat(directory.resolve("base/precious")).exists();
    }

    @Test
    void aRankIsNotRestartedOncePeersKnowIt() throws Exception {
        Mpi.MPICH_4.build(this, "world.c");
        String recovery = "--enable-recovery --max-restarts 3 -n 2 ";
        assertThat(run(recovery + "sh -c '[ $PMI_RANK$ORRERY_RESTARTS = 1 ] && kill -9 $$; exec ./app'")
                        .ok())
                .startsWith("size 2");
        run(recovery + "sh -c './app leave; kill -9 $$'").failedWith(137, "peers");
        environment.put("ORRERY_MCA_orte_max_restarts", "5");
        assertThat(run("--disable-recovery -n 1 sh -c 'echo x; kill -9 $$'").out())
                .isEqualTo("x\n");
    }

    @ParameterizedTest
    @EnumSource(names = {"MPICH_4", "OPEN_MPI_4"})
    void aLoneMpiRankIsRestartedAfterItsWireUp(Mpi mpi) throws Exception {
        mpi.build(this, "world.c");
        assertThat(run("--enable-recovery --max-restarts 1 -n 1 sh -c './app; [ $ORRERY_RESTARTS ] || kill -9 $$'")
                        .sortedLines())
                .hasSize(2);
    }

    @Test
    void stagedExecutionRefusesAnMpiProgramThatDoesNotFit() throws Exception {
        Mpi.MPICH_4.build(this, "world.c");
        sh("orrery run --staged --host localhost:2 -n 3 ./app").failedWith(1, "staged");
    }

    @Test
    void eventsGoToAFileOrASocketAsVersionedLines() throws Exception {
        Needs.programs("python3");
        run("--report-events file -n 1 false").failedWith(1);
        start(
                "python3 -c 'import socket, os; s = socket.socket(socket.AF_UNIX); s.bind(\"new\"); s.listen(); os.rename(\"new\", \"socket\"); print(s.accept()[0].makefile().read(), end=\"\")' >part; mv part heard");
        await("it listens", () -> Files.exists(directory.resolve("socket")));
        run("--report-events unix:socket -n 1 false").failedWith(1);
        await("it has heard all", () -> Files.exists(directory.resolve("heard")));
        for (String name : List.of("file", "heard")) {
            List<JsonNode> events = new ObjectMapper()
                    .readerFor(JsonNode.class)
                    .<JsonNode>readValues(read(directory.resolve(name)))
                    .readAll();
            assertThat(events)
                    .allMatch(event -> event.get("version").asInt() == 1)
                    .extracting(event -> event.get("event").asText())
                    .containsExactly("accepted", "daemons_reported", "placed", "rank_started", "rank_ended", "ended");
            assertThat(events.get(4).get("exit_code").asInt()).isOne();
        }
    }

    @Test
    void aTimingFileInJsonIsATraceOfCompleteEvents() throws Exception {
        // The 0.3 s are what is measured. They begin once the head knows that the rank runs.
        JsonNode trace = run("--mca orte_timing_file t.json --mca orte_timing_details 1 --report-events log -n 1"
                        + " sh -c 'until grep -sq rank_started log; do sleep 0.05; done; sleep 0.3'; cat t.json")
                .json()
                .get("traceEvents");
        assertThat(trace)
                .filteredOn(event -> event.get("ph").asText().equals("X"))
                .allMatch(event -> event.get("dur").asLong(-1) >= 0 && event.has("ts"))
                .anyMatch(event -> event.get("name").asText().equals("run")
                        && event.get("dur").asLong() > 200_000)
                .anyMatch(event -> event.get("tid").asInt() > 1);
    }

    @Test
    void aDebuggerTakesTheLaunchersPlace() throws Exception {
        assertThat(run("--debug --debugger 'absent : env A=1 @mpirun@ @mpirun_args@' -n 2 sh -c 'echo $A $0' -tv")
                        .ok())
                .isEqualTo("1 -tv\n1 -tv\n");
        String template = "-tv --debugger 'echo @np@ @executable@ @executable_argv@ @single_app@' -n 3 ./app a";
        assertThat(run(template).ok()).isEqualTo("3 ./app a\n");
        run(template + " : -n 1 b").failedWith(1, "one program");
    }

    @Test
    void chosenRanksRunInAnXtermAndBypassTheForkAgent() throws Exception {
        Needs.programs("xterm", "xvfb-run");
        sh("xvfb-run -a orrery run --oversubscribe --xterm 1 --mca orte_fork_agent 'env A=agent' -n 2 sh -c 'echo $A${XTERM_VERSION:+xterm} >>$PMI_RANK'")
                .ok();
        assertThat(sh("cat 0 1").ok()).isEqualTo("agent\nxterm\n");
    }

    @Test
    void theHostsNameIsCutAtTheDotUnlessKept() throws Exception {
        Needs.root();
        assertThat(
                        sh("unshare -u sh -c 'hostname a.example; for keep in 0 1; do orrery plan --json --mca orte_keep_fqdn_hostnames $keep -n 1 true; done'")
                                .ok())
                .containsSubsequence("\"name\":\"a\"", "\"name\":\"a.example\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --mca orte_node_regex n[1:1-3] --map-by node -n 3                     | n1 n2 n3
            --host a,b,c --max-vm-size 2 --oversubscribe --map-by node -n 3       | a b a
            --default-hostfile <(printf 'a:1\\nb:1') --mca orte_soft_locations 1 --host b,z -n 2 | b a
            --host a:2,b:1 --map-by round --oversubscribe -n 5                    | a a b a a
            --host a,b --map-by round:2 -n 3 true : --host a,b -n 3               | a a b b a a
            """)
    void aParameterChoosesTheNodes(String options, String nodes) throws Exception {
        assertThat(String.join(
                        " ",
                        sh("orrery plan --json " + options + " true").json().findValuesAsText("node")))
                .isEqualTo(nodes);
    }

    @Test
    void stagedRanksTakeTurnsInTheSlots() throws Exception {
        // Each rank keeps its slot until the next has come.
        List<String> together =
                sh("mkdir in; touch came.7; orrery run --staged --host localhost:2 -n 7 sh -c 'touch in/$PMI_RANK came.$PMI_RANK;"
                                + " until [ -e came.$((PMI_RANK + 1)) ]; do sleep 0.05; done; ls in | wc -l; rm in/$PMI_RANK'")
                        .sortedLines();
        assertThat(together).hasSize(7).contains("2").isSubsetOf("1", "2");
    }

    @Test
    void silentErrorsAreOnlyAdded() throws Exception {
        run("--mca orte_report_silent_errors 1 -n 1 ./absent").failedWith(127, "absent", "SLURM");
    }
}
