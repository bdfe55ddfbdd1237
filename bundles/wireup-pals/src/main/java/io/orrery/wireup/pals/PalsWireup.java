package io.orrery.wireup.pals;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/**
 * Starts Cray MPICH as PALS would. There is no protocol to serve: Cray's PMI reads a file that describes the job, and
 * then connects its nodes by itself. So Orrery sees these ranks exit, but never join or abort.
 */
@Component
@McaComponent(
        framework = "wireup",
        component = "pals",
        priority = PalsWireup.PRIORITY,
        variables = {"wireup_pals_enable", "wireup_pals_apinfo_version"},
        whenInstalled = {
            "libpals.so.0",
            "libpals.so",
            "/opt/cray/pals",
            "/opt/cray/pe/pals",
            "/opt/cray/pe/lib64/libpals.so.0"
        })
public final class PalsWireup implements Wireup {
    static final int PRIORITY = 30;

    /** The selector reads it, together with {@link McaComponent#whenInstalled}. */
    private static final Variable<Boolean> ENABLE = Variable.flag(
                    "wireup_pals_enable", "Whether to serve Cray MPICH. If it is not set: where libpals is installed")
            .atLevel(3);

    private static final Variable<Integer> VERSION = Variable.of(
                    "wireup_pals_apinfo_version",
                    ValueType.enumerated(Map.of(1, "1", 5, "5")),
                    5,
                    "The format of the file that describes the job to libpals. An old libpals needs 1")
            .atLevel(3);

    @Override
    public List<Variable<?>> variables() {
        return List.of(ENABLE, VERSION);
    }

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public Session open(WireupJob job) {
        Apinfo.Version version = job.settings().get(VERSION) == 1 ? Apinfo.Version.V1 : Apinfo.Version.V5;
        return new PalsSession(job, Apinfo.encode(version, job.map(), job.hostNames(), job.cpusPerRank()));
    }
}
