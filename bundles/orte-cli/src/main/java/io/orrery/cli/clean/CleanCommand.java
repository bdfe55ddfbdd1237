package io.orrery.cli.clean;

import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.daemon.NodeFactory;
import io.orrery.linux.Signals;
import io.orrery.linux.process.PrivateDirectories;
import io.orrery.linux.process.ProcessFacts;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code orrery clean}: removes what is left when a launcher is killed together with its watchdog. */
@Component(property = Command.NAME + "=clean")
public final class CleanCommand implements Command {
    private final Selector selector;
    private final NodeFactory nodes;

    @Activate
    public CleanCommand(@Reference Selector selector, @Reference NodeFactory nodes) {
        this.selector = selector;
        this.nodes = nodes;
    }

    public static OptionTable<?> options() {
        return table();
    }

    private static final class Flags {
        boolean dryRun;
    }

    private static OptionTable<Flags> table() {
        return new OptionTable<>(
                Usage.of(
                        "orrery clean",
                        "",
                        "Remove what your dead runs left on this machine",
                        "Runs that are alive are not touched.",
                        "orrery clean",
                        "orrery run --hostfile hosts --pernode orrery clean"),
                List.of(Option.of("--dry-run -n", "Only say what would go", (flags, words) -> flags.dryRun = true)));
    }

    @Override
    public int execute(Invocation invocation) {
        var flags = new Flags();
        table().parseAll(invocation, flags, 0, 0);
        var processes = new Orphans(ProcessFacts.all());
        for (int rank : processes.ranks()) {
            if (!flags.dryRun) {
                ProcessGroups.signal(rank, Signals.KILL);
            }
            invocation.print((flags.dryRun ? "would end" : "ended") + " the rank with pid " + rank + "\n");
        }
        Settings settings =
                selector.settings(Map.of(), invocation.environment(), invocation.directory(), invocation::warn);
        var roots = new TreeSet<>(List.of(
                nodes.sessionRoot(settings, true),
                nodes.sessionRoot(settings, false),
                PrivateDirectories.temporaryRoot(invocation.environment(), invocation.directory()),
                Path.of("/tmp"),
                Path.of("/var/tmp"),
                Path.of("/dev/shm")));
        for (Path root : roots) {
            for (String name : Objects.requireNonNullElse(root.toFile().list(), new String[0])) {
                if (PrivateDirectories.makerOf(name).stream().anyMatch(Orphans::isDead)) {
                    remove(root.resolve(name), flags.dryRun, invocation);
                }
            }
        }
        return 0;
    }

    private static void remove(Path directory, boolean dryRun, Invocation invocation) {
        if (!Orphans.isOurs(directory)) {
            return;
        }
        if (!dryRun) {
            PrivateDirectories.remove(directory);
        }
        if (!dryRun && Files.exists(directory)) {
            invocation.warn("cannot remove all of " + directory);
        } else {
            invocation.print((dryRun ? "would remove " : "removed ") + directory + "\n");
        }
    }
}
