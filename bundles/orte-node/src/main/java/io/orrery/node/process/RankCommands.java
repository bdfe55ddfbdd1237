package io.orrery.node.process;

import static java.util.Objects.requireNonNull;

import io.orrery.base.RawText;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.protocol.ExitStatus;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Mpir;
import io.orrery.support.TextFile;
import io.orrery.support.VariableNames;
import io.orrery.support.XtermRanks;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What each of a job's ranks on this node executes: its program, behind any wrappers. */
public final class RankCommands {
    public static final Variable<String> FORK_AGENT = Variable.string(
            VariableNames.ORTE_FORK_AGENT, "A command, split at spaces, that is put before each rank's own");

    private final Launch launch;
    private final Map<Integer, Executable> byProgram = new HashMap<>();
    private final Map<Integer, Executable> inWindows = new HashMap<>();

    /** What the ranks run at their first start, if they wait for a debugger. */
    private final Map<Integer, Executable> held = new HashMap<>();

    RankCommands(Launch launch) {
        this.launch = launch;
    }

    /** Finds them all. This blocks, so it runs off the loop, before any other call. */
    void resolve(int[] ranks, Optional<Path> copies) {
        Settings settings = launch.settings();
        XtermRanks windows = XtermRanks.of(settings, launch.map().size());
        List<String> agent = TextFile.words(settings.get(FORK_AGENT));
        var plain = new HashMap<Integer, Executable>();
        for (int rank : ranks) {
            int index = launch.map().programOf(rank);
            Executable program = plain.get(index);
            if (program == null) {
                Launch.Command command = launch.programs().get(index);
                program = copies.isPresent()
                        ? Executable.resolveBeside(copies.get(), command, settings)
                        : Executable.resolve(command, settings);
                plain.put(index, program);
            }
            if (windows.ranks().get(rank)) {
                inWindows.put(rank, limited(program.behind(windows.command(rank), "--xterm")));
            } else if (!byProgram.containsKey(index)) {
                byProgram.put(index, limited(agent.isEmpty() ? program : program.behind(agent, FORK_AGENT.name())));
            }
            if (Mpir.holdsRanks(launch)) {
                held.put(rank, limited(program.behind(holder(ranks.length), "the debugger")));
            }
        }
    }

    /** bin/orrery stops a rank inside its program, where a debugger expects it. A shell can only stop before that. */
    private List<String> holder(int ranks) {
        Settings settings = launch.settings();
        if (launch.seats().atOnce().get(launch.node()) < ranks
                || !settings.get(FORK_AGENT).isEmpty()
                || !inWindows.isEmpty()) {
            throw new LaunchFailure(
                    ExitStatus.FAILED,
                    "cannot hold the ranks for the debugger",
                    "it needs all of them at once, and with no other program around them",
                    "leave out --staged, --xterm and " + FORK_AGENT.name());
        }
        return Mpir.library(settings)
                .map(library -> List.of(RawText.of(library.resolveSibling("../bin/orrery")), "--hold-for-debugger"))
                .orElse(List.of("sh", "-c", "kill -s STOP $$; exec \"$0\" \"$@\""));
    }

    Executable firstOf(int rank) {
        return held.getOrDefault(rank, of(rank));
    }

    /** posix_spawn cannot set limits, and lowering the daemon's own for a moment could kill it. */
    private Executable limited(Executable program) {
        var prlimit = new ArrayList<>(List.of("prlimit"));
        for (Map.Entry<String, Long> limit : launch.limits().differences().entrySet()) {
            prlimit.add("--" + limit.getKey() + "=" + (limit.getValue() < 0 ? "unlimited" : limit.getValue()) + ":");
        }
        prlimit.add("--");
        return prlimit.size() == 2
                ? program
                : program.behind(prlimit, "limits other than the daemon's (util-linux has it)");
    }

    Executable of(int rank) {
        return requireNonNull(
                inWindows.getOrDefault(rank, byProgram.get(launch.map().programOf(rank))));
    }
}
