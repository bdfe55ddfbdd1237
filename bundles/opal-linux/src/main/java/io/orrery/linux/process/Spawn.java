package io.orrery.linux.process;

import static io.orrery.linux.libc.Libc.GLIBC;

import com.sun.jna.Native;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.libc.Libc;
import io.orrery.linux.libc.Scratch;
import io.orrery.linux.libc.StringArray;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A process to start. It leads a process group of its own, with default signal handling and no other descriptors.
 *
 * @param program the file to execute; it is not sought on PATH
 * @param descriptors what becomes its descriptor 0, 1, 2 and so on; {@link Descriptors#NONE} for /dev/null
 */
public record Spawn(
        String program,
        List<String> arguments,
        Map<String, String> environment,
        String directory,
        List<Integer> descriptors) {
    private static final short SET_GROUP = 0x02;
    private static final short SET_DEFAULT_SIGNALS = 0x04;
    private static final short SET_SIGNAL_MASK = 0x08;
    private static final short SET_SESSION = 0x80;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int ATTRIBUTE_BYTES = 512;
    private static final int ACTION_BYTES = 128;

    /** Starts the process. This blocks until the program is loaded, which on a network file system can be long. */
    public Child start() throws SystemError {
        return startFromAnyThread(SET_GROUP);
    }

    /** As {@link #start()}, on a thread that is kept for starting processes. It may lose its working directory. */
    public Child start(EnvironmentEncoder encoder) throws SystemError {
        return start(SET_GROUP, encoder);
    }

    /** Starts the process out of reach of our terminal and of signals to our session's groups. */
    public Child startInOwnSession() throws SystemError {
        return startFromAnyThread(SET_SESSION);
    }

    /** Makes the program take this process's place, with its directory and descriptors. It returns only by failing. */
    public void replaceThisProcess() throws SystemError {
        int setMask = 2;
        try (var argv = StringArray.of(arguments);
                var envp = new StringArray(new EnvironmentEncoder().encode(environment))) {
            GLIBC.sigprocmask(setMask, new long[16], 0);
            Libc.check("execve", GLIBC.execve(Libc.cString(program), argv.address, envp.address));
        }
    }

    private Child startFromAnyThread(short grouping) throws SystemError {
        return Libc.HAS_ADD_CHDIR
                ? spawn(grouping, new EnvironmentEncoder())
                : OldGlibc.onNewThread(() -> start(grouping, new EnvironmentEncoder()));
    }

    private Child start(short grouping, EnvironmentEncoder encoder) throws SystemError {
        return Libc.HAS_ADD_CHDIR
                ? spawn(grouping, encoder)
                : OldGlibc.startInDirectory(this, process -> process.spawn(grouping, encoder));
    }

    /** Before glibc 2.29, the process starts in the calling thread's directory. */
    private Child spawn(short grouping, EnvironmentEncoder encoder) throws SystemError {
        var copies = new ArrayList<Integer>();
        try (var argv = StringArray.of(arguments);
                var envp = new StringArray(encoder.encode(environment))) {
            long attributes = Scratch.allocate(ATTRIBUTE_BYTES + ACTION_BYTES);
            long actions = attributes + ATTRIBUTE_BYTES;
            // All ones, because sigfillset leaves out two signals that the JVM's threads library ignores.
            long[] everySignal = new long[16];
            Arrays.fill(everySignal, -1);
            GLIBC.posix_spawnattr_init(attributes);
            GLIBC.posix_spawnattr_setflags(attributes, (short) (grouping | SET_DEFAULT_SIGNALS | SET_SIGNAL_MASK));
            GLIBC.posix_spawnattr_setsigdefault(attributes, everySignal);
            GLIBC.posix_spawn_file_actions_init(actions);
            OwnChildren.beginStart();
            try {
                addDescriptors(actions, copies);
                if (Libc.HAS_ADD_CHDIR) {
                    require(GLIBC.posix_spawn_file_actions_addchdir_np(actions, Libc.cString(directory)));
                }
                int[] pid = new int[1];
                require(GLIBC.posix_spawn(pid, Libc.cString(program), actions, attributes, argv.address, envp.address));
                return Child.adopt(pid[0]);
            } finally {
                OwnChildren.endStart();
                GLIBC.posix_spawn_file_actions_destroy(actions);
                Native.free(attributes);
                for (int copy : copies) {
                    Descriptors.close(copy);
                }
            }
        }
    }

    private void addDescriptors(long actions, List<Integer> copies) throws SystemError {
        for (int target = 0; target < descriptors.size(); target++) {
            int source = descriptors.get(target);
            if (source == Descriptors.NONE) {
                require(GLIBC.posix_spawn_file_actions_addopen(
                        actions, target, Libc.cString("/dev/null"), Libc.O_RDWR, 0));
                continue;
            }
            if (source <= target) {
                // An earlier action has replaced a lower one. Before glibc 2.29, an equal one would close on exec.
                source = Libc.check("dup", GLIBC.fcntl(source, F_DUPFD_CLOEXEC, descriptors.size()));
                copies.add(source);
            }
            require(GLIBC.posix_spawn_file_actions_adddup2(actions, source, target));
        }
        if (Libc.HAS_ADD_CLOSE_FROM) {
            require(GLIBC.posix_spawn_file_actions_addclosefrom_np(actions, descriptors.size()));
            return;
        }
        for (int fd = descriptors.size(), end = OldGlibc.descriptorBound(); fd < end; fd++) {
            require(GLIBC.posix_spawn_file_actions_addclose(actions, fd));
        }
    }

    private static void require(int errno) throws SystemError {
        if (errno != 0) {
            throw Libc.error("posix_spawn", errno);
        }
    }
}
