package io.orrery.wireup.pmix;

import io.orrery.base.RawText;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.ServerMain;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/**
 * The variables by which a PMIx client finds its server. They are what PMIx_server_setup_fork would give, written
 * here because the ranks start before the server does.
 */
final class ClientEnvironment {
    static final String TRANSPORT_KEY = "OMPI_MCA_orte_precondition_transports";

    private static final List<String> ADDRESSES = List.of(
            "PMIX_SERVER_URI2", "PMIX_SERVER_URI21", "PMIX_SERVER_URI3", "PMIX_SERVER_URI4", "PMIX_SERVER_URI41");

    private final WireupJob job;
    private final String namespace;
    private final String host;
    private final String address;
    private final String transportKey;
    private final String sharedMemory;

    ClientEnvironment(WireupJob job, int port) {
        this.job = job;
        Optional<Path> path = job.sharedMemoryPath();
        sharedMemory = path.isPresent() ? RawText.of(path.get()) : "";
        namespace = Namespaces.of(job);
        host = HostNames.here(job);
        address = ServerMain.NAMESPACE + ".0;tcp4://127.0.0.1:" + port;
        transportKey = transportKey(job);
    }

    void apply(RankSetup rank) {
        rank.set("PMIX_NAMESPACE", namespace);
        rank.set("PMIX_RANK", Integer.toString(rank.rank()));
        for (String name : ADDRESSES) {
            rank.set(name, address);
        }
        rank.set("PMIX_SECURITY_MODE", "native");
        rank.set("PMIX_GDS_MODULE", "hash");
        rank.set("PMIX_BFROP_BUFFER_TYPE", "PMIX_BFROP_BUFFER_NON_DESC");
        rank.set("PMIX_HOSTNAME", host);

        // Otherwise Open MPI 4 knows no launcher here, and each rank runs alone.
        rank.setDefault("OMPI_MCA_schizo", "ompi");
        // Otherwise it may bind itself anew, by a policy in its own files.
        rank.setDefault("OMPI_MCA_orte_bound_at_launch", "1");
        // Without a daemon's address, which it never dials, each rank of Open MPI 4 prints its own help text.
        rank.setDefault("OMPI_MCA_orte_local_daemon_uri", "0.0;tcp://127.0.0.1:0");
        // Otherwise libpmix drops the help text of Open MPI 5 that any earlier job on its server has given.
        rank.setDefault("OMPI_MCA_opal_base_help_aggregate", "0");
        if (!sharedMemory.isEmpty()) {
            // So that the segments of a rank that is killed go with the job's directory.
            rank.setDefault("OMPI_MCA_btl_vader_backing_directory", sharedMemory);
            rank.setDefault("OMPI_MCA_btl_sm_backing_directory", sharedMemory);
        }

        rank.setDefault(TRANSPORT_KEY, transportKey);
        if (job.survivesDeaths()) {
            rank.setDefault("OMPI_MCA_mpi_ft_enable", "1");
        }
        if (job.fetchesOnDemand()) {
            rank.setDefault("OMPI_MCA_pmix_base_collect_data", "0");
        }
        if (job.isOversubscribed()) {
            rank.setDefault("OMPI_MCA_mpi_yield_when_idle", "1");
        }
    }

    /** The job key of PSM and libfabric, which a spawned job shares. Other users may see it, so it is no secret's. */
    static String transportKey(WireupJob job) {
        String half = HexFormat.of().toHexDigits((long) job.name().hashCode());
        return job.parent().map(parent -> parent.handover().get(TRANSPORT_KEY)).orElse(half + "-" + half);
    }
}
