package io.orrery.head.settings;

import io.orrery.api.Program;
import io.orrery.base.RawText;
import io.orrery.mca.Settings;
import io.orrery.placement.Request;
import io.orrery.placement.hosts.HostEntry;
import io.orrery.placement.hosts.HostFilter;
import io.orrery.placement.hosts.HostPool;
import io.orrery.placement.hosts.HostWish;
import io.orrery.placement.policy.Mapping;
import io.orrery.placement.policy.Policy;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Preloading;
import io.orrery.protocol.Question;
import io.orrery.support.Dialect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;

/**
 * What a rank's spawn asks for. The new ranks get what their parent's first program got, and then what the spawn's info says.
 *
 * @param added the hosts that must join the virtual machine first, or get other slots
 * @param addedIfUnknown those that must join it only if it lacks them
 */
public record SpawnedJob(JobSettings settings, List<HostWish> added, List<HostWish> addedIfUnknown) {
    /** This may block. */
    public static SpawnedJob of(JobSettings parent, Question.Spawn wish) {
        var info = new SpawnInfo(parent.settings(), wish.programs(), wish.info());
        Settings settings = info.settings();
        Launch.Command first = parent.commands().get(0);
        var commands = new ArrayList<Launch.Command>();
        for (Program program : info.programs) {
            var variables = new LinkedHashMap<>(first.variables());
            variables.remove(JobSettings.JOB_VARIABLE);
            variables.putAll(program.variables());
            boolean inherits = program.directory().isEmpty() || isParentsOwn(program.directory(), settings);
            commands.add(new Launch.Command(
                    original(program.command(), parent),
                    variables,
                    inherits ? first.directory() : program.directory()));
        }
        Policy policy = Policy.of(settings, first.variables(), true);
        var lists = new HostLists(settings);
        Request request = lists.requestOfSpawned(
                info.programs, info.choosesMapping() ? policy : policy.withMapping(inherited(policy.mapping())));
        return new SpawnedJob(
                new JobSettings(settings, commands, request, parent.readAt()),
                info.added.stream().map(lists::wish).toList(),
                // Hydra has no add-host: it starts ranks on whichever host is named.
                settings.get(Dialect.VARIABLE) == Dialect.HYDRA
                        ? request.programs().stream().map(Request.Part::hosts).toList()
                        : List.of());
    }

    /** Open MPI names the parent's directory for it. A job that preloads cannot count on other nodes to have that. */
    private static boolean isParentsOwn(String directory, Settings settings) {
        return Preloading.of(settings).needsDirectory()
                && (directory.endsWith("/" + Preloading.DIRECTORY)
                        || directory.equals(RawText.of(settings.directory())));
    }

    /** A preloaded program that spawns itself names its copy, which only its own node has. */
    private static List<String> original(List<String> command, JobSettings parent) {
        var words = new ArrayList<>(command);
        for (Launch.Command source : parent.commands()) {
            if (command.get(0).endsWith("/" + Preloading.DIRECTORY + "/" + Preloading.nameOf(source))) {
                String typed = source.arguments().get(0);
                Path directory = RawText.resolve(parent.settings().directory(), source.directory());
                words.set(0, typed.contains("/") ? RawText.of(RawText.resolve(directory, typed)) : typed);
            }
        }
        return words;
    }

    /** A count for each object, as of -npernode, is of the parent's ranks. So are the lines of a hostfile. */
    private static Mapping inherited(Mapping parents) {
        return parents.kind() == Mapping.Kind.PPR || parents.kind() == Mapping.Kind.SEQ
                ? parents.defaultingTo(parents.level())
                : parents;
    }

    /** Returns whether any host may have to be added. */
    public boolean namesHosts() {
        return !added.isEmpty() || addedIfUnknown.stream().anyMatch(wish -> !wish.equals(HostWish.ANY));
    }

    /**
     * Returns the pool with the spawn's hosts. This may block.
     *
     * @param first as for {@link HostPool#with}
     */
    public HostPool.Addition addTo(HostPool pool, HostPool first) {
        HostPool grown = pool;
        var nodes = new LinkedHashSet<Integer>();
        var wishes = new ArrayList<>(added);
        wishes.addAll(addedIfUnknown);
        for (int i = 0; i < wishes.size(); i++) {
            HostWish wish = wishes.get(i);
            if (i >= added.size()) {
                wish = new HostWish(unknown(wish.file(), grown), unknown(wish.option(), grown));
            }
            if (!wish.equals(HostWish.ANY)) {
                HostPool.Addition addition = grown.with(wish, first);
                grown = addition.pool();
                nodes.addAll(addition.nodes());
            }
        }
        return new HostPool.Addition(grown, List.copyOf(nodes));
    }

    private static List<HostEntry> unknown(List<HostEntry> entries, HostPool pool) {
        var filter = new HostFilter(pool, node -> false);
        return entries.stream()
                .filter(entry -> !entry.isRelative() && !entry.isExclusion() && filter.match(entry.name()) < 0)
                .toList();
    }
}
