package io.orrery.wireup.pmix;

import io.orrery.api.Program;
import io.orrery.base.RawText;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Universe;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Answers one PMIx_Query_info. Confined to the component's loop. */
final class Queries {
    /** The head does not answer for a job that ends meanwhile, and the asker may be of another. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** A job that is asked about, and one here that can ask the head about it. They may be the same. */
    private record Subject(Universe.OtherJob job, WireupJob host) {}

    private final List<WireupJob> jobs;
    private final Map<String, Subject> subjects = new TreeMap<>();
    private final Map<String, Function<Info, CompletableFuture<Optional<Info>>>> answerers = Map.of(
            "pmix.qry.keys", query -> now(Info.string(query.key(), supportedKeys())),
            "pmix.qry.ns", this::namespaces,
            "pmix.qry.psetnum",
                    query -> now(Info.size(query.key(), processSets().size())),
            "pmix.qry.psets", query -> now(Info.string(query.key(), RawText.encode(String.join(",", processSets())))),
            "pmix.qry.pmems", this::members,
            // PMIx_Resolve_nodes and PMIx_Resolve_peers. Without an answer, libpmix 5.0 looks for the nodes under an
            // uninitialized name.
            "pmix.qry.node", this::nodes,
            "pmix.qry.peers", this::peers,
            "pmix.qry.ptable", query -> processes(query, false),
            "pmix.qry.lptable", query -> processes(query, true));

    /** @param sessions the asker's; or all of the server's, where libpmix does not say who asks */
    Queries(Collection<PmixSession> sessions) {
        jobs = sessions.stream().map(PmixSession::job).toList();
        for (PmixSession session : sessions) {
            session.remote
                    .others()
                    .forEach(other -> subjects.putIfAbsent(Namespaces.of(other), new Subject(other, session.job())));
            WireupJob job = session.job();
            subjects.put(
                    session.namespace(), new Subject(new Universe.OtherJob(job.name(), job.secret(), job.map()), job));
        }
    }

    CompletableFuture<Control> answer(Control request) {
        List<Info> queries = request.info();
        boolean served = queries.stream().map(Info::key).anyMatch(answerers::containsKey);
        return Names.all(
                        queries,
                        query -> answerers
                                .getOrDefault(query.key(), other -> nothing())
                                .apply(query))
                .thenApply(answers -> {
                    List<Info> found =
                            answers.stream().flatMap(Optional::stream).toList();
                    int status = found.isEmpty()
                            ? (served ? Status.NOT_FOUND : Status.NOT_SUPPORTED)
                            : (found.size() < queries.size() ? Status.PARTIAL_SUCCESS : Status.SUCCESS);
                    return request.answer(status, Info.encode(found));
                })
                .completeOnTimeout(request.answer(Status.TIMEOUT, List.of()), PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    private String supportedKeys() {
        return String.join(",", new TreeSet<>(answerers.keySet()));
    }

    /** Leaves out the jobs that have ended. */
    private CompletableFuture<Optional<Info>> namespaces(Info query) {
        return Names.all(
                        List.copyOf(subjects.values()),
                        subject -> subject.host()
                                .universe()
                                .describe(subject.job().name())
                                .handle((job, ended) -> Optional.ofNullable(job).map(Namespaces::of)))
                .thenApply(running -> Optional.of(Info.string(
                        query.key(), running.stream().flatMap(Optional::stream).collect(Collectors.joining(",")))));
    }

    private List<String> processSets() {
        return jobs.stream()
                .flatMap(job -> ProcessSets.byProgram(job).stream())
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    private CompletableFuture<Optional<Info>> members(Info query) {
        String name = qualifier(query, "pmix.pset.nm");
        List<Info> members = jobs.stream()
                .flatMap(job -> ProcessSets.members(job, name).stream())
                .toList();
        return members.isEmpty() ? nothing() : now(Info.procs(query.key(), members));
    }

    /** Returns the job that a query names, or all if it names none. */
    private Stream<Subject> subjectsOf(Info query) {
        String namespace = qualifier(query, "pmix.nspace");
        return namespace.isEmpty() ? subjects.values().stream() : Stream.ofNullable(subjects.get(namespace));
    }

    private CompletableFuture<Optional<Info>> nodes(Info query) {
        String nodes = subjectsOf(query)
                .flatMap(subject -> HostNames.of(subject.job().map(), subject.host()).stream())
                .distinct()
                .collect(Collectors.joining(","));
        return nodes.isEmpty() ? nothing() : now(Info.string(query.key(), nodes));
    }

    /** Where there are none, libpmix tries the node's other names. */
    private CompletableFuture<Optional<Info>> peers(Info query) {
        String host = qualifier(query, "pmix.hname");
        var peers = new ArrayList<Info>();
        subjectsOf(query).forEach(subject -> {
            JobMap map = subject.job().map();
            int node = HostNames.of(map, subject.host()).indexOf(host);
            for (int rank : node < 0 ? new int[0] : map.ranksOn(node)) {
                peers.add(Info.proc("", Namespaces.of(subject.job()), rank));
            }
        });
        return peers.isEmpty() ? nothing() : now(Info.procs(query.key(), peers));
    }

    private CompletableFuture<Optional<Info>> processes(Info query, boolean onlyHere) {
        Subject subject = subjects.get(qualifier(query, "pmix.nspace"));
        if (subject == null) {
            return nothing();
        }
        return subject.host()
                .universe()
                .processIds(subject.job().name())
                .thenApply(pids -> Optional.of(Info.processes(query.key(), table(subject, pids, onlyHere))))
                .exceptionally(ended -> Optional.empty());
    }

    private static List<Info> table(Subject subject, List<Integer> pids, boolean onlyHere) {
        JobMap map = subject.job().map();
        List<String> hosts = HostNames.of(map, subject.host());
        String here = HostNames.here(subject.host());
        // Another job's commands are not known here.
        List<Program> programs = subject.job().name().equals(subject.host().name())
                ? subject.host().programs()
                : List.of();
        return IntStream.range(0, map.size())
                .filter(rank -> !onlyHere || hosts.get(map.nodeOf(rank)).equals(here))
                .mapToObj(rank -> Info.process(
                        Namespaces.of(subject.job()),
                        rank,
                        hosts.get(map.nodeOf(rank)),
                        RawText.encode(
                                programs.isEmpty()
                                        ? ""
                                        : programs.get(map.programOf(rank))
                                                .command()
                                                .get(0)),
                        pids.get(rank)))
                .toList();
    }

    private static String qualifier(Info query, String key) {
        return Info.find(query.entries(), key)
                .map(entry -> RawText.decode(entry.bytes()))
                .orElse("");
    }

    private static CompletableFuture<Optional<Info>> now(Info answer) {
        return CompletableFuture.completedFuture(Optional.of(answer));
    }

    private static CompletableFuture<Optional<Info>> nothing() {
        return CompletableFuture.completedFuture(Optional.empty());
    }
}
