package io.orrery.wireup.pmix;

import io.orrery.base.RawText;
import io.orrery.topo.Locality;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Describes a job in the attributes of the PMIx standard. */
final class Registration {
    private Registration() {}

    static Control of(WireupJob job, String namespace) {
        JobMap map = job.map();
        int[] localRanks = map.ranksOn(job.node());
        String directory = RawText.of(job.directory());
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
                Info.string("pmix.pmap", ranksByNode.toString()),
                Info.uint32("pmix.local.size", localRanks.length),
                Info.string("pmix.lpeers", commaList(localRanks)),
                Info.rank("pmix.lldr", localRanks[0]),
                Info.bool("pmix.ndosub", job.isOversubscribed()),
                Info.string("pmix.tmpdir", directory),
                Info.string("pmix.nsdir", directory),
                Info.bool("pmix.tdir.rmclean", true)));
        int[] firstRanks = new int[map.programSizes().size()];
        for (int program = 0, first = 0;
                program < firstRanks.length;
                first += map.programSizes().get(program++)) {
            firstRanks[program] = first;
            info.add(Info.array(
                    "pmix.app.arr",
                    List.of(
                            Info.uint32("pmix.appnum", program),
                            Info.uint32("pmix.app.size", map.programSizes().get(program)),
                            Info.rank("pmix.aldr", first))));
        }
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
        return new Control(Control.Kind.REGISTER, namespace, 0, 0, 0, ByteBuffer.wrap(Info.encode(info)));
    }

    private static String commaList(int[] ranks) {
        var list = new StringJoiner(",");
        for (int rank : ranks) {
            list.add(Integer.toString(rank));
        }
        return list.toString();
    }
}
