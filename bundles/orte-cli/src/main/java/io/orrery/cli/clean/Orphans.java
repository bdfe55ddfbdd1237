package io.orrery.cli.clean;

import io.orrery.base.RawText;
import io.orrery.linux.process.ProcessFacts;
import io.orrery.linux.process.ThisProcess;
import io.orrery.support.Ranges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;

/** Finds this user's ranks whose daemon is dead. A process that a rank has detached with setsid does not count. */
final class Orphans {
    private static final String DAEMON = "ORRERY_DAEMON_PID";

    private final Map<Integer, ProcessFacts> byPid = new TreeMap<>();

    Orphans(List<ProcessFacts> processes) {
        processes.forEach(process -> byPid.put(process.pid(), process));
    }

    List<Integer> ranks() {
        return byPid.values().stream()
                .filter(this::isOrphanedRank)
                .map(ProcessFacts::pid)
                .toList();
    }

    private boolean isOrphanedRank(ProcessFacts process) {
        ProcessFacts parent = byPid.get(process.parent());
        boolean adopted = parent == null || parent.pid() == 1 || parent.session() != process.session();
        if (!adopted || process.group() != process.pid() || process.session() == process.pid()) {
            return false;
        }
        OptionalInt daemon = daemonOf(process.pid());
        return daemon.isPresent() && isDead(daemon.getAsInt()) && !daemon.equals(daemonOf(process.session()));
    }

    private static OptionalInt daemonOf(int pid) {
        Path process = Path.of("/proc/" + pid);
        try {
            String daemon = RawText.environment(RawText.splitAtNul(Files.readAllBytes(process.resolve("environ"))))
                    .getOrDefault(DAEMON, "");
            // In a container, the number would mean another process.
            return Ranges.isNumber(daemon, 9)
                            && isOurs(process)
                            && Files.isSameFile(process.resolve("ns/pid"), Path.of("/proc/self/ns/pid"))
                    ? OptionalInt.of(Integer.parseInt(daemon))
                    : OptionalInt.empty();
        } catch (IOException e) {
            return OptionalInt.empty();
        }
    }

    /** A zombie counts as dead: it is still in /proc, but its link to the program is gone. */
    static boolean isDead(int pid) {
        return Files.notExists(Path.of("/proc/" + pid + "/exe"));
    }

    static boolean isOurs(Path path) {
        try {
            return Files.getAttribute(path, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                    .equals(ThisProcess.userId());
        } catch (IOException e) {
            return false;
        }
    }
}
