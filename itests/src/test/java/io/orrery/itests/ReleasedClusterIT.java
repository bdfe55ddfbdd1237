package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The bundle of {@link ReleasedProgramsIT} finds the nodes, starts their daemons, and wires up ranks across them. */
class ReleasedClusterIT extends ClusterTest {
    @Test
    void theVendorsBundleRunsAJobOnTwoNodes() throws Exception {
        write("nodes", "n1 2\nn2 1\n");
        write("exec", "#!/bin/bash\nexec ssh $1 \"$(shift; printf '%q ' \"$@\")\"");
        sh("chmod +x exec; mkdir site; cp " + Release.vendorBundle(Release.api(directory), "1") + " site")
                .ok();
        assertThat(sh("FABRIC_NODES=nodes FABRIC_EXEC=$PWD/exec orrery run --mca mca_base_component_path $PWD/site"
                                + ReleasedProgramsIT.EXCHANGE)
                        .sortedLines())
                .containsExactly(
                        "lanes=2 size=3 local=0 heard=012 yes",
                        "lanes=2 size=3 local=0 heard=012 yes",
                        "lanes=2 size=3 local=1 heard=012 yes");
    }
}
