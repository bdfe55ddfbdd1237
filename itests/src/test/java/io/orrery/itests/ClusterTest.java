package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** Has a cluster of namespaces, with real sshd and Slurm: the hosts head and n1 to n4, which have four stand-in GPUs each. Scripts run on the head. */
abstract class ClusterTest extends ShellTest {
    static final String CLUSTER = RESOURCES.resolve("cluster").toString();

    private static final Map<String, String> NAME =
            Map.of("CLUSTER_NAME", "orrery" + ProcessHandle.current().pid(), "CLUSTER_GPUS", "4");

    @BeforeAll
    static void startCluster() throws Exception {
        Needs.root();
        Needs.that(
                Stream.of("sshd", "slurmctld", "slurmd", "munged", "nft")
                        .allMatch(program -> Files.exists(Path.of("/usr/sbin", program))),
                "sshd, Slurm, munge and nftables");
        assertThat(cluster("up", "4")).isZero();
    }

    @AfterAll
    static void stopCluster() throws Exception {
        cluster("down");
    }

    static int cluster(String... words) throws Exception {
        return tool(Stream.concat(Stream.of(CLUSTER), Stream.of(words)).toArray(String[]::new));
    }

    /** Runs a command outside the hosts, with the cluster's name in its environment. */
    static int tool(String... command) throws Exception {
        var builder = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().putAll(NAME);
        return builder.start().waitFor();
    }

    @Override
    List<String> wrapper() {
        environment.putAll(NAME);
        environment.put("CLUSTER", CLUSTER);
        return List.of(CLUSTER, "exec", "head");
    }

    /** Returns the pids of Orrery's daemons on a host, or on all for an empty name. */
    List<Long> daemons(String host) throws Exception {
        return sh("""
                for pid in $(pgrep -f 'launcher[.]Main daemon'); do
                    [[ /proc/$pid/root/etc/slurm -ef /etc/slurm && $(cat /proc/$pid/root/etc/hostname) == %s* ]] && echo $pid
                done; true""".formatted(host)).ok().lines().map(Long::valueOf).toList();
    }

    @AfterEach
    void noDaemonSurvives() throws Exception {
        stopAnyDvm();
        await("the daemons have ended", () -> daemons("").isEmpty());
    }
}
