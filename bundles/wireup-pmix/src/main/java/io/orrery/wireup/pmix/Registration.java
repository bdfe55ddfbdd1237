package io.orrery.wireup.pmix;

import io.orrery.api.Program;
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
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Describes a job in the attributes of the PMIx standard. */
final class Registration {
    private static final String PROCESS_SET = "pmix.pset.nm";

    private Registration() {}

    static Control of(WireupJob job) {
        JobMap map = job.map();
        int[] localRanks = map.ranksOn(job.node());
        byte[] directory = RawText.encode(RawText.of(job.directory()));
        List<Program> programs = job.programs();
        List<Info> info =
                whole(Namespaces.of(job), map, HostNames.of(job), index -> describe(programs.get(index), job));
        info.addAll(List.of(
                Info.procs(
                        Info.LOCAL_PROCESSES,
                        IntStream.of(localRanks)
                                .mapToObj(rank -> Info.proc("", Namespaces.of(job), rank))
                                .toList()),
                Info.uint32("pmix.node.size", localRanks.length),
                Info.uint32("pmix.local.size", localRanks.length),
                Info.string("pmix.lpeers", commaList(localRanks)),
                Info.rank("pmix.lldr", localRanks[0]),
                Info.bool("pmix.ndosub", job.isOversubscribed()),
                Info.string("pmix.tmpdir", directory),
                Info.string("pmix.nsdir", directory),
                Info.bool("pmix.tdir.rmclean", true),
                Info.bool("pmix.spawned", job.parent().isPresent())));
        parent(job).ifPresent(info::add);
        info.addAll(processes(job, localRanks));
        return message(Namespaces.of(job), info);
    }

    /** Describes a job that this server has no client of. */
    static Control of(Universe.OtherJob job, WireupJob host) {
        String namespace = Namespaces.of(job);
        return message(namespace, whole(namespace, job.map(), HostNames.of(job.map(), host), program -> List.of()));
    }

    private static List<Info> describe(Program program, WireupJob job) {
        var info = new ArrayList<>(List.of(
                Info.string("pmix.app.argv", RawText.encode(String.join(" ", program.command()))),
                Info.string(
                        "pmix.wdir",
                        RawText.encode(RawText.of(RawText.resolve(job.settings().directory(), program.directory()))))));
        String set = ProcessSets.of(program);
        if (!set.isEmpty()) {
            info.add(Info.string(PROCESS_SET, RawText.encode(set)));
        }
        return info;
    }

    private static Optional<Info> parent(WireupJob job) {
        return job.parent()
                .map(Universe.Parent::handover)
                .filter(handover -> handover.containsKey(Spawns.PARENT_RANK))
                .map(handover -> Info.proc(
                        "pmix.parent",
                        handover.getOrDefault(Spawns.PARENT_NAMESPACE, ""),
                        Integer.parseInt(handover.getOrDefault(Spawns.PARENT_RANK, ""))));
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

    private static List<Info> whole(
            String namespace, JobMap map, List<String> hosts, IntFunction<List<Info>> ofProgram) {
        var ranksByNode = new StringJoiner(";");
        for (int node = 0; node < map.nodes().size(); node++) {
            ranksByNode.add(commaList(map.ranksOn(node)));
        }
        var info = new ArrayList<>(List.of(
                Info.string("pmix.jobid", namespace),
                Info.string("pmix.nspace", namespace),
                Info.string("pmix.rm.name", "Orrery"),
                Info.rank("pmix.offset", 0),
                Info.uint32("pmix.job.size", map.size()),
                Info.uint32("pmix.univ.size", map.universeSize()),
                Info.uint32("pmix.max.size", map.universeSize()),
                Info.uint32("pmix.job.napps", map.programSizes().size()),
                Info.uint32("pmix.num.nodes", map.nodes().size()),
                Info.string("pmix.nmap", String.join(",", hosts)),
                Info.string("pmix.pmap", ranksByNode.toString())));
        int[] firstRanks = firstRanks(map);
        for (int program = 0; program < firstRanks.length; program++) {
            var app = new ArrayList<>(List.of(
                    Info.uint32("pmix.appnum", program),
                    Info.uint32("pmix.app.size", map.programSizes().get(program)),
                    Info.rank("pmix.aldr", firstRanks[program])));
            app.addAll(ofProgram.apply(program));
            info.add(Info.array("pmix.app.arr", app));
        }
        return info;
    }

    private static List<Info> processes(WireupJob job, int[] localRanks) {
        JobMap map = job.map();
        int[] firstRanks = firstRanks(map);
        var info = new ArrayList<Info>();
        List<String> hosts = HostNames.of(job);
        List<String> sets = ProcessSets.byProgram(job);
        boolean hasSets = sets.stream().anyMatch(set -> !set.isEmpty());
        // libpmix learns from the maps where the other nodes' ranks are, but not which program they run.
        for (int rank :
                hasSets || sets.size() > 1 ? IntStream.range(0, map.size()).toArray() : localRanks) {
            int program = map.programOf(rank);
            // libpmix takes the first entry for the rank that the others describe.
            var process = new ArrayList<>(List.of(
                    Info.rank("pmix.rank", rank),
                    Info.rank("pmix.grank", rank),
                    Info.rank("pmix.apprank", rank - firstRanks[program]),
                    Info.uint32("pmix.appnum", program),
                    Info.uint16("pmix.lrank", map.localRank(rank)),
                    Info.uint16("pmix.nrank", map.localRank(rank)),
                    Info.uint32("pmix.nodeid", map.nodeOf(rank)),
                    Info.string("pmix.hname", hosts.get(map.nodeOf(rank)))));
            parent(job).ifPresent(process::add);
            if (hasSets) {
                // Open MPI reads this of every rank to find a set's members, and fails if one lacks it.
                process.add(Info.string(
                        PROCESS_SET, RawText.encode(sets.get(program).isEmpty() ? "mpi://WORLD" : sets.get(program))));
            }
            String locality = map.nodeOf(rank) == job.node() ? Locality.stringOf(job.topology(), job.cpusOf(rank)) : "";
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
