package io.orrery.pmix.cnos;

import io.orrery.base.ProblemException;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.pmi.CLibrary;
import io.orrery.pmi.Launchers;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Pmix;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Starts up on a Cray XT, under YOD or ALPS. It has ranks and barriers, and moves no data. The constants come from
 * callers of these libraries and not from Cray's headers, so each is a variable.
 */
@Component
@McaComponent(
        framework = "pmix",
        component = "cnos",
        priority = CnosPmix.PRIORITY,
        variables = {
            "pmix_cnos_libraries",
            "pmix_cnos_launcher_yod",
            "pmix_cnos_iface_yod",
            "pmix_cnos_iface_alps",
            "pmix_cnos_iface_dup",
            "pmix_cnos_pid_any",
            "pmix_cnos_map_entry_bytes"
        })
public final class CnosPmix implements Pmix {
    static final int PRIORITY = 60;

    private static final Variable<String> LIBRARIES = Variable.of(
            "pmix_cnos_libraries",
            ValueType.STRING,
            "libportals.so,libpct.so",
            "The libraries of Portals and cnos, separated by commas");
    private static final Variable<Integer> YOD =
            Variable.of("pmix_cnos_launcher_yod", ValueType.INT, 1, "CNOS_LAUNCHER_YOD");
    private static final Variable<Integer> YOD_INTERFACE =
            Variable.of("pmix_cnos_iface_yod", ValueType.INT, -1, "PTL_IFACE_DEFAULT");
    private static final Variable<Integer> ALPS_INTERFACE = Variable.of(
            "pmix_cnos_iface_alps", ValueType.INT, 0x10001, "IFACE_FROM_BRIDGE_AND_NALID(PTL_BRIDGE_UK, PTL_IFACE_SS)");
    private static final Variable<Integer> DUPLICATE =
            Variable.of("pmix_cnos_iface_dup", ValueType.INT, 18, "PTL_IFACE_DUP");
    private static final Variable<Integer> ANY_PID = Variable.of("pmix_cnos_pid_any", ValueType.INT, -1, "PTL_PID_ANY");
    private static final Variable<Integer> ENTRY_BYTES = Variable.of(
            "pmix_cnos_map_entry_bytes",
            ValueType.intBetween(4, 64),
            8,
            "The size of cnos_nidpid_map_t, which starts with a nid of 32 bits");
    private static final String SYMBOL = "cnos_barrier";

    private boolean portalsUp;

    @Override
    public List<Variable<?>> variables() {
        return List.of(LIBRARIES, YOD, YOD_INTERFACE, ALPS_INTERFACE, DUPLICATE, ANY_PID, ENTRY_BYTES);
    }

    /** Only starting Portals shows whether it works, so this query does that, once. */
    @Override
    public synchronized Offer query(Settings settings) {
        Offer offer = CLibrary.offer(settings, LIBRARIES, SYMBOL, PRIORITY);
        if (offer instanceof Offer.Decline || portalsUp) {
            return offer;
        }
        Optional<Offer> nested = Launchers.declineUnless(settings, Launchers.Kind.CRAY);
        if (nested.isPresent()) {
            return nested.get();
        }
        var cnos = new CLibrary(settings.get(LIBRARIES), SYMBOL);
        try {
            startPortals(cnos, settings);
            portalsUp = true;
            return offer;
        } catch (ProblemException e) {
            Launchers.noteSize(cnos.status("cnos_get_size"));
            settings.warn(
                    "rank " + cnos.status("cnos_get_rank") + ": " + e.problem().cause());
            return new Offer.Decline(e.problem().cause());
        }
    }

    /** A handle, and an id that is passed by value, each fit one register whatever the widths of their parts. */
    private static void startPortals(CLibrary cnos, Settings settings) {
        boolean yod = cnos.status("cnos_launcher") == settings.get(YOD);
        cnos.readInt("PtlInit");
        long[] handle = new long[1];
        int status = cnos.status(
                "PtlNIInit",
                settings.get(yod ? YOD_INTERFACE : ALPS_INTERFACE),
                settings.get(ANY_PID),
                null,
                null,
                handle);
        if (status != 0 && status != settings.get(DUPLICATE)) {
            throw CLibrary.failure("PtlNIInit", status);
        }
        cnos.status("cnos_barrier_init", handle[0]);
        if (!yod) {
            long[] id = new long[1];
            cnos.call("PtlGetId", handle[0], id);
            cnos.call("cnos_register_ptlid", id[0]);
        }
    }

    @Override
    public Connection connect(Settings settings) {
        return new CnosConnection(new CLibrary(settings.get(LIBRARIES), SYMBOL), settings.get(ENTRY_BYTES));
    }
}
