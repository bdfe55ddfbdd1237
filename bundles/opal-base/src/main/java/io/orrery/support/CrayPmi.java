package io.orrery.support;

import java.util.Map;

/** What the launchers of Cray systems share. */
public final class CrayPmi {
    /** Without these variables, Cray's PMI library would take each rank for one that aprun or PALS has started itself. */
    public static final Map<String, String> DISABLED =
            Map.of("PMI_NO_FORK", "1", "PMI_NO_PREINITIALIZE", "1", "OMPI_NO_USE_CRAY_PMI", "1");

    private CrayPmi() {}
}
