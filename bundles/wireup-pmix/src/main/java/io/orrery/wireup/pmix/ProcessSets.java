package io.orrery.wireup.pmix;

import io.orrery.api.Program;
import io.orrery.support.ProcessSet;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Info;
import java.util.List;
import java.util.stream.IntStream;

/** The process sets that {@code --pset} has named: one for each program at most. */
final class ProcessSets {
    private ProcessSets() {}

    /** Returns each program's set, or an empty name. */
    static List<String> byProgram(WireupJob job) {
        return job.programs().stream().map(ProcessSets::of).toList();
    }

    static String of(Program program) {
        return program.variables().getOrDefault(ProcessSet.VARIABLE, "");
    }

    static List<Info> members(WireupJob job, String name) {
        List<String> names = byProgram(job);
        return IntStream.range(0, job.map().size())
                .filter(rank ->
                        !name.isEmpty() && names.get(job.map().programOf(rank)).equals(name))
                .mapToObj(rank -> Info.proc("", Namespaces.of(job), rank))
                .toList();
    }
}
