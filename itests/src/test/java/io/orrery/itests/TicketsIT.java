package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How daemons get their tickets through agents that pass no standard input. */
class TicketsIT extends ClusterTest {
    /** Each host of the test cluster has its own. */
    private static final String SHARES_NOTHING = "cd /dev/shm; HOME=/dev/shm TMPDIR=/dev/shm ";

    private String run = "";

    /** The agent is Kubeflow's, with ssh for kubectl. It notes the tickets that lie in the test's directory. */
    @BeforeEach
    void writeAgent() throws Exception {
        write("agent", """
                find "${0%/*}" -path '*/.orrery-ticket*' -printf '%y %m\\n' >>"${0%/*}/seen"
                host=$1; shift
                exec ssh $SSH_FLAGS "$host" "$*"
                """);
        run = "orrery run --mca plm_rsh_agent 'sh " + directory.resolve("agent") + "' ";
    }

    @Test
    void anAgentThatPassesInputCausesNoFile() throws Exception {
        assertThat(sh(run + "--host n1 hostname").ok()).isEqualTo("n1\n");
        assertThat(directory.resolve("seen")).isEmptyFile();
    }

    @Test
    void aPrivateFileServesAndIsRemoved() throws Exception {
        assertThat(sh("SSH_FLAGS=-n " + run + "--host n1 hostname").ok()).isEqualTo("n1\n");
        assertThat(Files.readAllLines(directory.resolve("seen"))).containsOnly("d 700", "f 600");
        assertThat(sh("find . -name '.orrery-ticket*'").ok()).isEmpty();
    }

    @Test
    void filesServeAlongATreeInADirectoryOfAnyName() throws Exception {
        Files.createDirectory(directory.resolve("it's $a b"));
        assertThat(sh("dir=$PWD/\"it's \\$a b\"; " + SHARES_NOTHING
                                + "orrery run --mca plm_rsh_args -n --mca plm_base_ticket_dir \"$dir\""
                                + " --mca routed_radix 2 --host n1,n2,n3 hostname")
                        .ok()
                        .lines())
                .containsExactlyInAnyOrder("n1", "n2", "n3");
        assertThat(directory.resolve("it's $a b")).isEmptyDirectory();
    }

    @Test
    void nodesThatShareNothingAreToldWhatToSet() throws Exception {
        sh(SHARES_NOTHING + "SSH_FLAGS=-n " + run + "--host n1 true")
                .failedWith(
                        1, "n1", "cannot read its ticket", "plm_base_ticket_dir", "plm_base_ticket_on_command_line");
        assertThat(sh("find /dev/shm -name '.orrery-ticket*'").ok()).isEmpty();
        sh("SSH_FLAGS=-n " + run + "--mca plm_base_ticket_dir /absent --host n1 true")
                .failedWith(1, "n1", "cannot be written to /absent");
    }

    @Test
    void singleUseTicketsServeAlongATreeWithNothingShared() throws Exception {
        assertThat(sh(SHARES_NOTHING + "orrery run --mca plm_rsh_args -n --mca plm_base_ticket_on_command_line 1"
                                + " --mca routed_radix 1 --host n1,n2 hostname")
                        .ok()
                        .lines())
                .containsExactlyInAnyOrder("n1", "n2");
    }

    /** The agent runs its command twice, the second time once the rank is up. */
    @Test
    void aSingleUseTicketWorksOnceAndASecondUseEndsTheJob() throws Exception {
        write("agent", """
                host=$1; shift
                ssh -n "$host" "$*" &
                until [ -e up ]; do sleep 0.01; done
                exec ssh -n "$host" "$*"
                """);
        sh(run + "--mca plm_base_ticket_on_command_line 1 --host n1 sh -c 'touch up; exec sleep 100'")
                .failedWith(1, "n1", "had been used already");
    }
}
