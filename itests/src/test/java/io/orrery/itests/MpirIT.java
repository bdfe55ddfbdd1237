package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** gdb in the role of a parallel debugger. */
class MpirIT extends ShellTest {
    private static final String GDB = "timeout 200 gdb -nx -q -batch -iex 'set auto-load off' -x commands ";

    private static final String DAEMON = "#!/bin/sh\necho $$ \"$@\" >new; mv new daemon.out; exec sleep 100\n";

    @BeforeEach
    void writeDaemon() throws Exception {
        write("daemon", DAEMON);
        sh("chmod +x daemon").ok();
    }

    private void awaitDaemonGone() throws Exception {
        awaitGone(List.of(
                Long.valueOf(read(directory.resolve("daemon.out")).strip().split(" ", -1)[0])));
    }

    @Test
    void aDebuggerStartsAJobWhoseRanksWaitInsideTheirProgram() throws Exception {
        write("commands", """
                break MPIR_Breakpoint
                starti
                set var MPIR_being_debugged = 1
                set var MPIR_executable_path = "./daemon"
                set var MPIR_server_arguments = "a b\\0c"
                continue
                printf "@%d %d %s\\n", MPIR_debug_state, MPIR_proctable_size, MPIR_proctable[1].executable_name
                eval "shell echo @$(readlink /proc/%d/exe) $(grep State /proc/%d/status)", MPIR_proctable[1].pid, MPIR_proctable[1].pid
                shell until [ -e daemon.out ]; do sleep 0.05; done; echo "@$(cut -d' ' -f2- daemon.out)"
                continue
                printf "@%d\\n", $_exitcode
                """);
        String out = run("--debug --debugger \""
                        + "timeout 200 gdb -nx -q -batch -x commands --args @mpirun@ @mpirun_args@\" -n 1 true : -n 1 echo @ran")
                .ok();
        assertThat(out.lines().filter(line -> line.startsWith("@")))
                .containsExactly("@1 2 /usr/bin/echo", "@/usr/bin/echo State: T (stopped)", "@a b c", "@ran", "@0");
        awaitDaemonGone();
    }

    @Test
    void aDebuggerAttachesToARunningJob() throws Exception {
        runCold();
        Running job = start(
                "exec $DISTRIBUTION/compat/mpirun --oversubscribe --mca orte_retain_aliases 1 --mca orte_hostname_alias_index 99 --host localhost:2 sh -c '"
                        + SLEEP + "'");
        long launcher = job.process().pid();
        await(
                "the symbols are there",
                () -> Files.exists(directory.resolve("pid.1"))
                        && read(Path.of("/proc/" + launcher + "/maps")).contains("libmpir.so"));
        write("commands", """
                handle SIGSEGV nostop noprint pass
                if MPIR_attach_fifo[0]
                    set var MPIR_being_debugged = 1
                    eval "shell printf 1 >%s", MPIR_attach_fifo
                    break MPIR_Breakpoint
                    continue
                    printf "@%d %s %d\\n", MPIR_proctable_size, MPIR_proctable[1].host_name, MPIR_proctable[1].pid
                end
                """);
        String wanted = "@2 localhost " + read(directory.resolve("pid.1"));
        await("gdb gets the table", () -> sh(GDB + "-p " + launcher).ok().contains(wanted));
        job.signal("TERM");
        assertThat(job.finish().status()).isEqualTo(143);
    }

    @Test
    void aPretendedDebuggerStartsItsDaemonAndLetsTheRanksGo() throws Exception {
        run("--mca orte_in_parallel_debugger 1 --mca orte_debugger_test_attach 1 --mca orte_debugger_check_rate 1"
                        + " --mca orte_debugger_test_daemon ./daemon -n 2 sh -c 'until [ -e daemon.out ]; do sleep 0.05; done'")
                .ok();
        awaitDaemonGone();
    }
}
