package io.orrery.itests;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Orrery as pid 1, which it is in a container. */
class InitIT extends ShellTest {
    private static final String AS_INIT = "unshare --pid --fork --kill-child --mount-proc ";

    @BeforeEach
    void needsNamespaces() {
        Needs.root();
    }

    @Test
    void orphansAreReaped() throws Exception {
        // Each ends only when its parent has, and a zombie would keep its entry in /proc.
        write("rank", """
                for how in env setsid; do
                    ($how sh -c 'until [ -e orphaned ]; do sleep 0.01; done' & echo $! >>pids)
                done
                : >orphaned
                for pid in $(cat pids); do
                    while [ -e /proc/$pid ]; do sleep 0.01; done
                done
                exit 4
                """);
        // The first is a child that an entry point started before its exec.
        sh(AS_INIT
                        + "sh -c 'until [ -e orphaned ]; do sleep 0.01; done & echo $! >pids; exec orrery run -n 1 --timeout 60 sh rank'")
                .failedWith(4, "rank 0");
    }

    @Test
    void noRankIsTakenForAnOrphan() throws Exception {
        // A rank that was would have lost its status.
        sh(AS_INIT + "orrery run --oversubscribe -n 200 true : -n 100 sh -c '(true &)'")
                .ok();
    }
}
