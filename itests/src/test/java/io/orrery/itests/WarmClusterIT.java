package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code ORRERY_KEEP_WARM} with daemons on other hosts. */
class WarmClusterIT extends ClusterTest {
    private static final String WHO = " --tag-output sh -c 'echo $ORRERY_JOB $(hostname) $ORRERY_DAEMON_PID'";

    @Test
    void daemonsAreKeptWhileTheNextJobWouldStartTheSame() throws Exception {
        environment.put("ORRERY_KEEP_WARM", "600");
        List<String> first =
                sh("mkdir work; cd work; orrery run --host head,n1,n2" + WHO).sortedLines();
        assertThat(first).hasSize(3).allMatch(line -> line.matches("\\[1,\\d]<stdout>:1 \\w+ \\d+"));
        long head = Long.parseLong(first.get(0).split(" ")[2]);
        try {
            assertThat(sh("for p in $(pgrep -P %d) %s; do readlink /proc/$p/cwd; done"
                                    .formatted(head, daemons("n1").get(0)))
                            .ok())
                    .doesNotContain(directory.toString());
            sh("orrery run true").ok();
            assertThat(sh("orrery run --host head,n1,n2 -n 1 true : -n 1 false").status())
                    .isOne();
            assertThat(sh("orrery run --host head,n1,n2 --map-by node --mca btl self" + WHO)
                            .sortedLines())
                    .isEqualTo(first);

            assertThat(sh("orrery run --host head,n1,n2 --mca routed_radix 1" + WHO)
                            .sortedLines())
                    .contains(first.get(0))
                    .doesNotContain(first.get(1), first.get(2));
            sh("orrery run --host n3 true").ok();
            await("only n3 has a daemon", () -> daemons("").equals(daemons("n3")));

            sh("kill -KILL " + daemons("n3").get(0)).ok();
            awaitGone(List.of(head));
        } finally {
            ProcessHandle.of(head).ifPresent(ProcessHandle::destroy);
        }
    }

    @Test
    void itEndsWithItsAllocation() throws Exception {
        write(
                "job",
                "#!/bin/sh\nexport ORRERY_KEEP_WARM=600\nfor run in a b; do orrery run" + WHO
                        + " | sort >$run; done\nsrun true\n");
        sh("sbatch --wait --nodes=2 --ntasks=2 --output=log job || cat log >&2").ok();

        String ranks = read(directory.resolve("a"));
        assertThat(ranks).hasLineCount(2).isEqualTo(read(directory.resolve("b")));
        awaitGone(ranks.lines().map(line -> Long.valueOf(line.split(" ")[2])).toList());

        // With no daemon elsewhere, only the end of the script tells.
        sh("sbatch --wait --nodes=1 --output=log job").ok();
        awaitGone(List.of(Long.valueOf(read(directory.resolve("b")).strip().split(" ")[2])));
    }
}
