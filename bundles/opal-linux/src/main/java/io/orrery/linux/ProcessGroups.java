package io.orrery.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/** Signals process groups, and tells which still have a living member. */
public final class ProcessGroups {
    private ProcessGroups() {}

    /** Returns whether the group has any member, a zombie included. Signal 0 only asks. */
    public static boolean signal(int group, int signal) {
        if (group <= 1) {
            throw new IllegalArgumentException("not the group of a child: " + group);
        }
        return Libc.kill(-group, signal) == 0;
    }

    /**
     * Returns those of the groups in which something still runs. An orphan that has ended stays in its group until
     * init reaps it, which in a container can be never. This reads all of /proc, so it is slow.
     */
    public static Set<Integer> stillRunning(Set<Integer> groups) {
        String[] entries = new File("/proc").list();
        if (entries == null) {
            return groups;
        }
        var running = new HashSet<Integer>();
        byte[] buffer = new byte[512];
        for (String entry : entries) {
            if (!Character.isDigit(entry.charAt(0))) {
                continue;
            }
            try (var in = new FileInputStream("/proc/" + entry + "/stat")) {
                String stat = new String(buffer, 0, Math.max(0, in.read(buffer)), ISO_8859_1);
                // After the name, which may hold anything: state, parent, group.
                String[] fields =
                        stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", 4);
                if (fields.length == 4 && !fields[0].equals("Z") && groups.contains(Integer.valueOf(fields[2]))) {
                    running.add(Integer.valueOf(fields[2]));
                }
            } catch (IOException e) {
                // It has ended since the listing.
            }
        }
        return running;
    }
}
