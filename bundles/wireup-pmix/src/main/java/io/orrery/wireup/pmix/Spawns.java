package io.orrery.wireup.pmix;

import io.orrery.api.Program;
import io.orrery.base.RawText;
import io.orrery.wireup.Universe;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Turns PMIx_Spawn into programs, and its directives into the keys of MPI's info. */
final class Spawns {
    static final String PARENT_NAMESPACE = "pmix-parent-namespace";
    static final String PARENT_RANK = "pmix-parent-rank";

    static final String PARENT_PORT = "pmix-parent-port";

    private Spawns() {}

    /** Returns the port on which Open MPI's parent accepts the ranks that it spawns. */
    static Optional<String> portOf(Control request) {
        String prefix = "OMPI_PARENT_PORT=";
        return request.info().stream()
                .flatMap(entry -> Stream.concat(Stream.of(entry), entry.entries().stream()))
                .map(Info::text)
                .filter(text -> text.startsWith(prefix))
                .map(text -> text.substring(prefix.length()))
                .reduce((inherited, own) -> own);
    }

    static CompletableFuture<Control> spawn(WireupJob job, Control request, Consumer<Universe.OtherJob> onSpawned) {
        List<Info> entries = request.info();
        // A program's own fields come before the job's.
        List<List<Info>> apps = entries.stream()
                .filter(entry -> entry.key().equals("app"))
                .map(app ->
                        Stream.concat(app.entries().stream(), entries.stream()).toList())
                .toList();
        List<Program> programs;
        try {
            programs = apps.stream().map(Spawns::program).toList();
        } catch (IllegalArgumentException e) {
            return CompletableFuture.completedFuture(request.answer(Status.BAD_PARAMETER, new byte[0]));
        }
        Map<String, String> handover = Map.of(
                PARENT_NAMESPACE,
                request.namespace(),
                PARENT_RANK,
                Integer.toString(request.rank()),
                PARENT_PORT,
                portOf(request).orElse(""),
                ClientEnvironment.TRANSPORT_KEY,
                ClientEnvironment.transportKey(job));
        // Only MPI_Comm_spawn waits for its children to join.
        boolean mustJoin =
                programs.stream().anyMatch(program -> program.variables().containsKey("OMPI_PARENT_PORT"))
                        && Info.find(entries, "pmix.nonpmi").isEmpty();
        return job.universe()
                .spawn(programs, apps.stream().map(SpawnDirectives::toInfo).toList(), handover, mustJoin)
                .thenApply(child -> {
                    onSpawned.accept(child);
                    return child;
                })
                .handle((child, failure) -> failure == null
                        ? request.answer(Status.SUCCESS, RawText.encode(Namespaces.of(child)))
                        : request.answer(Status.FAILED_TO_LAUNCH, new byte[0]));
    }

    private static Program program(List<Info> fields) {
        Program program = Program.of(Stream.concat(
                                texts(fields, "cmd"), texts(fields, "argv").skip(1))
                        .toList())
                .withRanks(Info.find(fields, "maxprocs").orElseThrow().number())
                .withDirectory(first(fields, "pmix.wdir", "cwd"));
        for (Map.Entry<String, String> variable : RawText.environment(
                        texts(fields, "env", "pmix.envar.set").toList())
                .entrySet()) {
            // libpmix 5 passes on all of the parent's settings, and these name a directory on the parent's node.
            if (!variable.getKey().endsWith("_backing_directory")) {
                program = program.withVariable(variable.getKey(), variable.getValue());
            }
        }
        return program;
    }

    private static String first(List<Info> fields, String... keys) {
        return texts(fields, keys).filter(text -> !text.isEmpty()).findFirst().orElse("");
    }

    private static Stream<String> texts(List<Info> fields, String... keys) {
        return Stream.of(keys)
                .flatMap(key -> fields.stream().filter(field -> field.key().equals(key)))
                .map(field -> RawText.decode(field.bytes()));
    }
}
