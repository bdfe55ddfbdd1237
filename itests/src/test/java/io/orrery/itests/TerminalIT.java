package io.orrery.itests;

import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An interactive bash on a real terminal, which tmux provides. */
class TerminalIT extends ShellTest {
    private static final String TMUX = "tmux -S tmux.socket ";

    private boolean opened;

    @BeforeEach
    void openTerminal() throws Exception {
        Needs.programs("tmux");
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
        type(
                "orrery run -n 1 sh -c '[ -t 1 ] && printf \"name%s \" ?; read n; echo \"hello $n\"; cat'; echo status $?");
        awaitScreen("name?");
        type("you");
        awaitScreen("hello you");
        sh(TMUX + "send-keys C-d").ok();
        awaitScreen("status 0");
    }

    @Test
    void controlCEndsTheJob() throws Exception {
        type("orrery run --oversubscribe -n 2 sh -c '" + SLEEP + "'");
        List<Long> pids = rankPids(2);
        sh(TMUX + "send-keys C-c").ok();
        awaitScreen("interrupted by signal 2");
        awaitGone(pids);
        type("echo status $?");
        awaitScreen("status 130");
    }

    @Test
    void aRunInTheBackgroundTakesNoInputUntilItIsInFront() throws Exception {
        type("orrery run -n 1 sh -c 'echo $$ >new; mv new pid.0; read line; echo \"rank got $line\"' &");
        rankPids(1);
        type("sleep 0.5");
        type("echo shell $((6 * 7)); jobs");
        awaitScreen("shell 42");
        awaitScreen("Running");
        type("fg");
        type("this");
        awaitScreen("rank got this");
    }
}
