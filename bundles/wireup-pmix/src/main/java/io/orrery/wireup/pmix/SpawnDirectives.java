package io.orrery.wireup.pmix;

import io.orrery.base.RawText;
import io.orrery.wireup.pmix.server.Info;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gives the directives of PMIx_Spawn the names that they have in MPI's info. */
final class SpawnDirectives {
    private static final Map<String, String> INFO_KEYS = Map.ofEntries(
            Map.entry("pmix.host", "host"),
            Map.entry("pmix.hostfile", "hostfile"),
            Map.entry("pmix.addhost", "add-host"),
            Map.entry("pmix.addhostfile", "add-hostfile"),
            Map.entry("pmix.mapby", "map_by"),
            Map.entry("pmix.rankby", "rank_by"),
            Map.entry("pmix.bindto", "bind_to"),
            Map.entry("pmix.ppr", "ppr"),
            Map.entry("pmix.mapper", "mapper"),
            Map.entry("pmix.dispmap", "display_map"),
            Map.entry("pmix.repbind", "report_bindings"),
            Map.entry("pmix.prefix", "ompi_prefix"),
            Map.entry("pmix.preloadbin", "ompi_preload_binary"),
            Map.entry("pmix.preloadfiles", "ompi_preload_files"),
            Map.entry("pmix.stdin", "ompi_stdin_target"));

    /** Those that {@link Spawns} reads itself, those that libraries add unasked, and those that ask for what always holds. */
    private static final Set<String> SETTLED = Set.of(
            "pmix.wdir",
            "pmix.wdir.user",
            "pmix.envar.set",
            "pmix.nonpmi",
            "pmix.pers",
            "pmix.euid",
            "pmix.egid",
            "pmix.spawned",
            "pmix.parent",
            "pmix.req.tool",
            "pmix.req.client",
            "pmix.evar.hvstd",
            "pmix.fwd.stdout",
            "pmix.fwd.stderr",
            "pmix.fwd.stddiag");

    /** PMIX_RANK_UNDEF, for which Open MPI's word is none. */
    private static final int NO_RANK = -1;

    private SpawnDirectives() {}

    /** One that has no such name keeps its own, by which the user is told that it is not obeyed. The first of two holds. */
    static Map<String, String> toInfo(List<Info> fields) {
        var info = new LinkedHashMap<String, String>();
        for (Info field : fields) {
            if (field.isDirective() && !SETTLED.contains(field.key())) {
                info.putIfAbsent(INFO_KEYS.getOrDefault(field.key(), field.key()), valueOf(field));
            }
        }
        return info;
    }

    private static String valueOf(Info field) {
        if (field.type() == Info.STRING) {
            return RawText.decode(field.bytes());
        }
        return field.key().equals("pmix.stdin") && field.number() == NO_RANK
                ? "none"
                : Integer.toString(field.number());
    }
}
