package io.orrery.head.settings;

import io.orrery.api.Hosts;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.head.events.Notices;
import io.orrery.head.queue.Demand;
import io.orrery.headline.Headline;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.placement.Request;
import io.orrery.placement.hosts.HostEntry;
import io.orrery.placement.hosts.HostPool;
import io.orrery.placement.hosts.HostSyntax;
import io.orrery.placement.hosts.HostWish;
import io.orrery.placement.hosts.NodeRegex;
import io.orrery.placement.hosts.RankFile;
import io.orrery.placement.policy.Mapping;
import io.orrery.placement.policy.Policy;
import io.orrery.ras.Allocation;
import io.orrery.ras.AllocationSource;
import io.orrery.support.ComponentCalls;
import io.orrery.support.TextFile;
import io.orrery.support.VariableNames;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the allocation and the files that say where a virtual machine and its jobs may run. */
public final class HostLists {
    private static final Variable<String> DEFAULT_FILE = Variable.string(
                    VariableNames.ORTE_DEFAULT_HOSTFILE,
                    "The hostfile that is read when no scheduler gives nodes, or none. Default: the distribution's etc/default-hostfile")
            .with(Variable.Flag.PER_DVM);
    private static final Variable<String> RANK_FILE = Variable.string(
                    VariableNames.RMAPS_RANK_FILE_PATH, "A rankfile, which decides mapping, ranking and binding")
            .withSynonym("orte_rankfile")
            .atLevel(3);

    private static final Variable<String> NODE_REGEX = Variable.string(
                    "orte_node_regex",
                    "The nodes to use when no scheduler gives any, in place of the default hostfile, as in nid[3:1-3,7]")
            .with(Variable.Flag.PER_DVM);
    private static final Variable<Boolean> ALLOCATION_REQUIRED = Variable.flag(
                    "orte_allocation_required", "Refuse to start outside a scheduler's allocation")
            .with(Variable.Flag.PER_DVM);
    private static final Variable<Boolean> SOFT = Variable.flag(
            "orte_soft_locations",
            "--host neither adds nodes nor rules any out: those that it names are only filled first");
    public static final List<Variable<?>> VARIABLES =
            List.of(DEFAULT_FILE, RANK_FILE, NODE_REGEX, ALLOCATION_REQUIRED, SOFT);

    private final Settings settings;

    /** Each file is read once: it may be a pipe, and several programs may name it. */
    private final Map<String, List<HostEntry>> files = new HashMap<>();

    public HostLists(Settings settings) {
        this.settings = settings;
    }

    public HostWish wish(Hosts hosts) {
        return new HostWish(
                hosts.file().isEmpty() ? List.of() : hostFile(hosts.file()),
                hosts.list().isEmpty() ? List.of() : HostSyntax.parseOption(hosts.list()));
    }

    private Request.Part part(int ranks, HostWish wish) {
        return settings.get(SOFT)
                ? new Request.Part(ranks, new HostWish(wish.file(), List.of()), wish.option())
                : new Request.Part(ranks, wish);
    }

    /** A rankfile has no lines for spawned ranks. */
    Request requestOfSpawned(List<Program> programs, Policy policy) {

        return new Request(
                programs.stream()
                        .map(program -> part(program.ranks(), wish(program.hosts())))
                        .toList(),
                policy,
                Optional.empty());
    }

    Request request(List<Program> job, Policy given) {
        Policy policy = settings.get(Demand.STAGED) ? given.staged() : given;
        boolean byLine = policy.mapping().kind() == Mapping.Kind.SEQ;
        var programs = new ArrayList<Request.Part>();
        HostWish lines = null;
        for (Program program : job) {
            HostWish wish = wish(program.hosts());
            if (byLine) {
                // A program without a list of its own goes on where the one before it stopped.
                lines = !program.hosts().isAny()
                        ? wish
                        : lines != null ? lines : new HostWish(defaultFile(), List.of());
                wish = lines;
            }
            programs.add(part(program.ranks(), wish));
        }
        String name = settings.get(RANK_FILE);
        if (name.isEmpty()) {
            return new Request(programs, policy, Optional.empty());
        }
        policy.requireNoneBeside(name, settings.origin(RANK_FILE), settings);
        return new Request(
                programs,
                policy,
                Optional.of(
                        RankFile.parse(TextFile.lines(RawText.resolve(settings.directory(), name), "rankfile"), name)));
    }

    public HostPool pool(List<HostWish> wishes, Optional<RankFile> rankFile, Selector selector, LocalNames localNames) {
        try (Selection<AllocationSource> scheduler = selector.select(AllocationSource.FRAMEWORK, settings)) {
            if (!scheduler.winners().isEmpty()) {
                Lease<AllocationSource> winner = scheduler.winners().get(0);
                var calls = new ComponentCalls(AllocationSource.FRAMEWORK, winner, ThisProcess.hostName());
                return HostPool.of(
                        calls.call("allocation", () -> winner.get().allocation(settings)),
                        calls.call(
                                "cpusPerSlotByNode", () -> checked(winner.get().cpusPerSlotByNode(settings))),
                        calls.call("memoryByNode", () -> Map.copyOf(winner.get().memoryByNode(settings))),
                        localNames);
            }
            if (settings.get(ALLOCATION_REQUIRED)) {
                throw new ProblemException(
                        Headline.NO_ALLOCATION.with(ALLOCATION_REQUIRED),
                        scheduler.declines(),
                        "run inside an allocation, as from salloc or qsub");
            }
            if (settings.get(Notices.SILENT_ERRORS)) {
                settings.warn("no scheduler has given any nodes: "
                        + scheduler.declines().replace("\n", "; "));
            }
        }
        return HostPool.of(defaultFile(), wishes, rankFile, localNames.hostName(), localNames);
    }

    private static Map<String, Integer> checked(Map<String, Integer> counts) {
        for (Integer count : counts.values()) {
            Allocation.parseCount(count.toString());
        }
        return Map.copyOf(counts);
    }

    private List<HostEntry> regexNodes() {
        try {
            return NodeRegex.expand(settings.get(NODE_REGEX)).stream()
                    .map(name -> new HostEntry(name, "", 0, 0, NODE_REGEX.name()))
                    .toList();
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    Headline.INVALID_VALUE.with(NODE_REGEX),
                    String.valueOf(e.getMessage()),
                    "write a list such as nid[3:1-3,7],login");
        }
    }

    private List<HostEntry> defaultFile() {
        if (!settings.get(NODE_REGEX).isEmpty()) {
            return regexNodes();
        }
        String name = settings.get(DEFAULT_FILE);
        if (name.isEmpty() && settings.installation().isPresent()) {
            Path file = settings.installation().get().resolve("etc/default-hostfile");
            return Files.exists(file) ? read(RawText.of(file)) : List.of();
        }
        return name.isEmpty() || name.equals("none") ? List.of() : read(name);
    }

    private List<HostEntry> hostFile(String name) {
        List<HostEntry> entries = read(name);
        if (entries.isEmpty()) {
            throw new ProblemException(
                    Headline.BAD_HOSTFILE.with(name + " names no host"),
                    "it has only blank lines and comments",
                    "add a line such as: localhost slots=4");
        }
        return entries;
    }

    private List<HostEntry> read(String name) {
        return files.computeIfAbsent(
                name,
                unread -> HostSyntax.parseFile(
                        TextFile.lines(RawText.resolve(settings.directory(), name), "hostfile"), name));
    }
}
