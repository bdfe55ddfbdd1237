package io.orrery.linux.process;

import static io.orrery.linux.libc.Libc.GLIBC;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Signals process groups, and tells which still have a living member. */
public final class ProcessGroups {
    private ProcessGroups() {}

    /** Returns whether the group has any member, a zombie included. Signal 0 only asks. */
    public static boolean signal(int group, int signal) {
        if (group <= 1) {
            throw new IllegalArgumentException("not the group of a child: " + group);
        }
        return GLIBC.kill(-group, signal) == 0;
    }

    /** Signals one member, and not its group. */
    public static void signalOne(int pid, int signal) {
        if (pid <= 1) {
            throw new IllegalArgumentException("not the pid of a child: " + pid);
        }
        GLIBC.kill(pid, signal);
    }

    /**
     * What the living processes of one group do, and what they use together.
     *
     * @param states the letters of /proc/PID/stat, one for each process
     */
    public record Activity(String states, long cpuMillis, long residentBytes) {
        private Activity plus(Activity other) {
            return new Activity(
                    states + other.states, cpuMillis + other.cpuMillis, residentBytes + other.residentBytes);
        }
    }

    /**
     * Returns those of the groups in which something still runs. An orphan that has ended stays in its group until init
     * reaps it, which in a container can be never. This reads all of /proc, so it is slow.
     */
    public static Map<Integer, Activity> survey(Set<Integer> groups) {
        var found = new HashMap<Integer, Activity>();
        for (ProcessFacts process : ProcessFacts.all()) {
            if (!process.state().equals("Z") && groups.contains(process.group())) {
                found.merge(
                        process.group(),
                        new Activity(process.state(), process.cpuMillis(), process.residentBytes()),
                        Activity::plus);
            }
        }
        return found;
    }
}
