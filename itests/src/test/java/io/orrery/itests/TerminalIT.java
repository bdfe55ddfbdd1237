package io.orrery.itests;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** An interactive bash on a real terminal, which tmux provides. */
@ParameterizedClass
@ValueSource(strings = {"orrery run", "orrery submit", "$DISTRIBUTION/libexec/orrery submit"})
class TerminalIT extends ShellTest {
    private static final String TMUX = "tmux -S tmux.socket ";

    private boolean opened;

    @Parameter
    String launcher;

    @BeforeEach
    void openTerminal() throws Exception {
        Needs.programs("tmux");
        if (launcher.endsWith("submit")) {
            startDvm("--host localhost:2");
        }
        sh(TMUX + "-f /dev/null new -d -x 200 -y 50 'exec bash --norc'").ok();
        opened = true;
    }

    @AfterEach
    void closeTerminal() throws Exception {
        if (opened) {
            sh(TMUX + "kill-server");
        }
    }

    private void type(String line) throws Exception {
        write("keys", line + "\n");
        sh(TMUX + "load-buffer keys \\; paste-buffer").ok();
    }

    private void awaitScreen(String text) throws Exception {
        await(
                "the screen shows " + text,
                () -> sh(TMUX + "capture-pane -p").ok().contains(text));
    }

    @Test
    void rankZeroIsInteractive() throws Exception {
        type(launcher
                + " -n 1 sh -c '[ -t 1 ] && printf \"name%s \" ?; read n; echo \"hello $n\"; cat'; echo status $?");
        awaitScreen("name?");
        type("you");
        awaitScreen("hello you");
        sh(TMUX + "send-keys C-d").ok();
        awaitScreen("status 0");
    }

    @Test
    void controlCEndsTheJob() throws Exception {
        type(launcher + " --oversubscribe -n 2 sh -c '" + SLEEP + "'; echo status $?");
        List<Long> pids = rankPids(2);
        sh(TMUX + "send-keys C-c").ok();
        awaitScreen("interrupted by signal 2");
        awaitGone(pids);

        awaitScreen("status 130");
    }

    @Test
    void aRunInTheBackgroundTakesNoInputUntilItIsInFront() throws Exception {
        type(launcher + " -n 1 sh -c 'echo $$ >new; mv new pid.0; until [ -e typed ]; do sleep 0.05; done;"
                + " echo rank $((6 * 7)); read line; echo \"rank got $line\"' &");
        rankPids(1);
        // While the shell is busy, a line waits in the terminal. The launcher passes on output, and leaves that line.
        type("touch busy; until [ -e go ]; do sleep 0.05; done");
        await("the shell is busy", () -> Files.exists(directory.resolve("busy")));
        type("echo shell $((6 * 7)); jobs");
        awaitScreen("; jobs");
        write("typed", "");
        awaitScreen("rank 42");
        write("go", "");
        awaitScreen("shell 42");
        awaitScreen("Running");
        type("fg");
        type("this");
        awaitScreen("rank got this");
    }

    @Test
    void theRanksTerminalHasTheSizeOfOurs() throws Exception {
        type(launcher + " -n 1 sh -c 'stty size <&1'");
        awaitScreen("50 200");
    }

    @Test
    void progressIsABar() throws Exception {
        type(launcher + " --oversubscribe -n 2 --show-progress true");
        awaitScreen("[" + "#".repeat(30) + "] 2/2 ranks launched");
    }

    @Test
    void controlZStopsTheRanksUnlessTurnedOff() throws Exception {
        for (int forwarded = 0; forwarded <= 1; forwarded++) {
            type("clear; rm -f pid.0; touch cleared." + forwarded + "; " + launcher
                    + (forwarded == 1 ? "" : " --mca orte_forward_job_control 0") + " -n 1 --output-proctable sh -c '"
                    + SLEEP
                    + "'");
            Path cleared = directory.resolve("cleared." + forwarded);
            await("the shell is there", () -> Files.exists(cleared));
            Path stat = Path.of("/proc/" + rankPids(1).get(0) + "/stat");
            // The launcher has its handlers in place before it prints this.
            awaitScreen("Process table");
            sh(TMUX + "send-keys C-z").ok();
            awaitScreen("Stopped");
            String state = forwarded == 1 ? ") T " : ") S ";
            await("the rank's state is" + state, () -> read(stat).contains(state));
            type("bg");
            await("the rank goes on", () -> read(stat).contains(") S "));
            type("kill %%; wait");
            awaitScreen("interrupted by signal 15");
        }
    }
}
