package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Under mpirun, stdio flushes each line, so a rank that never exits by itself loses none. */
class LastWordsIT extends ShellTest {
    private Result compat(String script) throws Exception {
        return sh("ulimit -c 0; PATH=$DISTRIBUTION/compat:$PATH; " + script);
    }

    @Test
    void aCrashAndATimeLimitKeepWhatWasPrinted() throws Exception {
        Needs.programs("cc");
        write("last.c", """
                #include <signal.h>
                #include <stdio.h>
                #include <unistd.h>
                int main(int argc, char **argv) { puts("last words"); return argc > 1 ? raise(SIGSEGV) : pause(); }
                """);
        sh("cc last.c -o last").ok();

        Result crash = compat("mpirun -n 1 ./last crash");
        crash.failedWith(139);
        assertThat(crash.out()).isEqualTo("last words\n");

        Running hung = start("exec $DISTRIBUTION/compat/orterun -n 1 ./last");
        await("the line is out while the rank hangs", () -> read(hung.out()).equals("last words\n"));
        hung.signal("TERM");
        hung.finish().failedWith(143);
    }

    @Test
    void theTerminalChangesNoByteAndCanBeTurnedOff() throws Exception {
        assertThat(compat("""
                        head -c 3000000 /dev/urandom >data; mpirun -n 1 cat data | cmp - data || exit
                        for launcher in mpirun mpiexec 'mpirun --mca iof_base_line_buffered 0'; do
                            $launcher -n 1 sh -c '[ -t 1 ] && echo terminal || echo pipe'
                        done""").ok()).isEqualTo("terminal\npipe\npipe\n");
    }
}
