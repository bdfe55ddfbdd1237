package io.orrery.wireup.pmix;

import io.orrery.base.RawText;
import io.orrery.topo.Locality;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Universe;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** Describes a job in the attributes of the PMIx standard. */
final class Registration {
    private Registration() {}

    static Control of(WireupJob job) {
        JobMap map = job.map();
        int[] localRanks = map.ranksOn(job.node());
        String directory = RawText.of(job.directory());
        List<Info> info = whole(Namespaces.of(job), map);
        info.addAll(List.of(
                Info.uint32("pmix.local.size", localRanks.length),
                Info.string("pmix.lpeers", commaList(localRanks)),
                Info.rank("pmix.lldr", localRanks[0]),
                Info.bool("pmix.ndosub", job.isOversubscribed()),
                Info.string("pmix.tmpdir", directory),
                Info.string("pmix.nsdir", directory),
                Info.bool("pmix.tdir.rmclean", true),
                Info.bool("pmix.spawned", job.parent().isPresent())));
        job.parent()
                .map(Universe.Parent::handover)
                .filter(handover -> handover.containsKey(Spawns.PARENT_RANK))
                .ifPresent(handover -> info.add(Info.proc(
                        "pmix.parent",
                        handover.getOrDefault(Spawns.PARENT_NAMESPACE, ""),
                        Integer.parseInt(handover.getOrDefault(Spawns.PARENT_RANK, "")))));
        info.addAll(processes(job, localRanks));
        return message(Namespaces.of(job), info);
    }

    /** Describes a job that this server has no client of. */
    static Control of(Universe.OtherJob job) {
        return message(Namespaces.of(job), whole(Namespaces.of(job), job.map()));
    }

    private static Control message(String namespace, List<Info> info) {
        return new Control(Control.Kind.REGISTER, namespace, 0, 0, 0, List.of(Info.encode(info)));
    }

    private static int[] firstRanks(JobMap map) {
        int[] first = new int[map.programSizes().size()];
        Arrays.setAll(
                first,
                program -> program == 0
                        ? 0
                        : first[program - 1] + map.programSizes().get(program - 1));
        return first;
    }

    private static List<Info> whole(String namespace, JobMap map) {
        var ranksByNode = new StringJoiner(";");
        for (int node = 0; node < map.nodes().size(); node++) {
            ranksByNode.add(commaList(map.ranksOn(node)));
        }
        var info = new ArrayList<>(List.of(
                Info.string("pmix.jobid", namespace),
                Info.uint32("pmix.job.size", map.size()),
                Info.uint32("pmix.univ.size", map.universeSize()),
                Info.uint32("pmix.max.size", map.universeSize()),
                Info.uint32("pmix.job.napps", map.programSizes().size()),
                Info.uint32("pmix.num.nodes", map.nodes().size()),
                Info.string("pmix.nmap", String.join(",", map.nodes())),
                Info.string("pmix.pmap", ranksByNode.toString())));
        int[] firstRanks = firstRanks(map);
        for (int program = 0; program < firstRanks.length; program++) {
            info.add(Info.array(
                    "pmix.app.arr",
                    List.of(
                            Info.uint32("pmix.appnum", program),
                            Info.uint32("pmix.app.size", map.programSizes().get(program)),
                            Info.rank("pmix.aldr", firstRanks[program]))));
        }
        return info;
    }

    private static List<Info> processes(WireupJob job, int[] localRanks) {
        JobMap map = job.map();
        int[] firstRanks = firstRanks(map);
        var info = new ArrayList<Info>();
        for (int rank : localRanks) {
            int program = map.programOf(rank);
            // libpmix takes the first entry for the rank that the others describe.
            var process = new ArrayList<>(List.of(
                    Info.rank("pmix.rank", rank),
                    Info.rank("pmix.grank", rank),
                    Info.rank("pmix.apprank", rank - firstRanks[program]),
                    Info.uint32("pmix.appnum", program),
                    Info.uint16("pmix.lrank", map.localRank(rank)),
                    Info.uint16("pmix.nrank", map.localRank(rank)),
                    Info.uint32("pmix.nodeid", job.node()),
                    Info.string("pmix.hname", map.nodes().get(job.node()))));
            String locality = Locality.stringOf(job.topology(), job.cpusOf(rank));
            if (!locality.isEmpty()) {
                process.add(Info.string("pmix.locstr", locality));
            }
            info.add(Info.array(Info.PROCESS_DATA, process));
        }
        return info;
    }

    private static String commaList(int[] ranks) {
        var list = new StringJoiner(",");
        for (int rank : ranks) {
            list.add(Integer.toString(rank));
        }
        return list.toString();
    }
}
