package io.orrery.itests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.itests.stamp.StampWireup;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What can be seen of a job on the test cluster's network. */
class EncryptedLinksIT extends ClusterTest {
    private static final List<String> MARKERS =
            List.of("marker-argument", "marker-variable", "marker-input", "MARKER-INPUT");

    /** The file that only one host has, since each has its own /dev/shm. */
    private static final String LIBRARY = "/dev/shm/libssl-here.so";

    /** Runs a job on n1, and returns which of its markers crossed that host's interface. */
    private List<String> markersSeen(String options) throws Exception {
        Needs.programs("python3");
        String output = sh("""
                rm -f packets
                $CLUSTER exec n1 %s packets & capture=$!
                until [ -e packets ]; do kill -0 $capture || exit; sleep 0.01; done
                echo marker-input | TOKEN=marker-variable orrery run --host n1 %s sh -c 'tr a-z A-Z' marker-argument
                status=$?
                echo END-OF-CAPTURE >/dev/udp/n1/9
                wait $capture && exit $status""".formatted(RESOURCES.resolve("capture"), options)).ok();
        assertThat(output).isEqualTo("MARKER-INPUT\n");
        String packets = Files.readString(directory.resolve("packets"), ISO_8859_1);
        return MARKERS.stream().filter(packets::contains).toList();
    }

    @Test
    void aCaptureHoldsNothingOfTheJobUnlessEncryptionIsOff() throws Exception {
        assertThat(markersSeen("")).isEmpty();
        assertThat(markersSeen("--mca oob_tcp_encrypt 0")).isEqualTo(MARKERS);
    }

    @Test
    void nodesWithoutOpenSslEncryptToo() throws Exception {
        assertThat(markersSeen("--mca oob_tcp_libssl " + LIBRARY + ".absent")).isEmpty();
    }

    /** Along the chain head, n1, n2, the JDK is once the dialer's and once the acceptor's. */
    @Test
    void aNodeWithOpenSslTalksToNodesWithout() throws Exception {
        sh("$CLUSTER exec n1 ln -sf $(ldconfig -p | awk '/libssl.so.3/ { print $NF; exit }') " + LIBRARY)
                .ok();
        String log = sh("orrery run --host n1,n2 --mca routed_radix 1 --mca orte_debug_daemons 1 --mca oob_tcp_libssl "
                        + LIBRARY + " sh -c 'head -c 1000000 /dev/zero' 2>log | wc -c; cat log")
                .ok();
        assertThat(log)
                .startsWith("2000000\n")
                .containsPattern("\\[head:\\d+] TLS uses the JDK")
                .containsPattern("\\[n1:\\d+] TLS uses OpenSSL 3")
                .containsPattern("\\[n2:\\d+] TLS uses the JDK");
    }

    /** In the chain head, n1, n2, n3, n4, recursive doubling needs links between n1 and n3, and between n2 and n4. */
    @Test
    void peerLinksComeAndGoAndLargeMessagesPassAChain() throws Exception {
        Needs.programs("cc");
        startDvm("--host n1,n2,n3,n4 --bind-to none --mca routed_radix 1");
        // Its ranks enter a barrier, and another once the file "go" exists.
        Files.writeString(directory.resolve("rank"), """
                ask() { echo "$1" >&$PMI_FD; read -r reply <&$PMI_FD; }
                ask 'cmd=init pmi_version=1 pmi_subversion=1'
                ask cmd=barrier_in; touch met$PMI_RANK
                until [ -e go ]; do sleep 0.02; done
                ask cmd=barrier_in; echo $reply
                ask cmd=finalize""");
        String portsOfTheLeaf = "$CLUSTER exec n4 ss -Hltn src n4 | wc -l";
        String refuse =
                "$CLUSTER exec %s nft 'add table peers; add chain peers in { type filter hook input priority 0; }; add rule peers in ip saddr %s meta l4proto tcp reject with tcp reset'";

        Running job = start("orrery submit --mca grpcomm_direct_priority 1 bash rank");
        sh("until [ -e met0 -a -e met1 -a -e met2 -a -e met3 ]; do sleep 0.02; done")
                .ok();
        assertThat(sh(portsOfTheLeaf).ok()).isEqualTo("1\n");
        await(
                "n3 and n1 have dialled each other",
                () -> sh("$CLUSTER exec n3 ss -Htn dst n1").ok().lines().count() == 2);
        try {
            sh(refuse.formatted("n3", "10.77.0.1") + " && touch go").ok();
            assertThat(job.finish().sortedLines()).hasSize(4).allMatch(line -> line.contains("barrier_out"));
            await("the leaf has closed its port", () -> sh(portsOfTheLeaf).ok().equals("0\n"));

            sh("cc $RESOURCES/big-fence-pmi.c -o app").ok();
            assertThat(sh("orrery submit --mca grpcomm_brks_priority 99 ./app 1 && orrery submit ./app 1")
                            .ok())
                    .isEqualTo("met\n".repeat(8));
        } finally {
            sh("$CLUSTER exec n3 nft delete table peers");
        }

        sh("head -c 2000000 /dev/urandom >ballast").ok();
        VendorJars.build(
                directory.resolve("large.jar"),
                StampWireup.class,
                "1",
                "-includeresource",
                directory.resolve("ballast").toString());
        assertThat(sh("orrery component install large.jar && orrery submit printenv STAMP")
                        .ok())
                .isEqualTo("1.0.0\n".repeat(4));
    }

    @Test
    void aRunOnOneMachineLoadsNoneOfIt() throws Exception {
        String maps =
                sh("ORRERY_JAVA_OPTIONS=-Xlog:class+load:file=$PWD/classes orrery run -n 1 sh -c 'cat /proc/$PPID/maps'")
                        .ok();
        assertThat(maps).contains("libjvm").doesNotContain("libssl");
        assertThat(read(directory.resolve("classes")))
                .contains("io.orrery.node")
                .doesNotContain("io.orrery.link.tls", "javax.net.ssl", "javax.crypto");
    }
}
