package io.orrery.linux.process;

import static io.orrery.linux.libc.Libc.GLIBC;

import com.sun.jna.Platform;
import io.orrery.linux.SystemError;
import io.orrery.linux.libc.Libc;
import io.orrery.support.MemoryPolicy;
import java.util.Arrays;

/** The calling thread's memory policy, which a child inherits as it does the affinity. glibc has no wrappers for these calls. */
public final class ThreadMemory implements AutoCloseable {
    private static final long SET_MEMPOLICY = Platform.isIntel() ? 238 : 237;
    private static final long GET_MEMPOLICY = Platform.isIntel() ? 239 : 236;
    /** Linux has at most 1,024 NUMA nodes. */
    private static final int WORDS = 16;
    /** The kernel takes one bit less than it is told. */
    private static final long BITS = WORDS * Long.SIZE + 1L;

    private final int[] earlierMode = new int[1];
    private final long[] earlierNodes = new long[WORDS];

    /** Sets a policy until this is closed, on the same thread. */
    public ThreadMemory(MemoryPolicy policy) throws SystemError {
        Libc.check("get_mempolicy", (int) GLIBC.syscall(GET_MEMPOLICY, earlierMode, earlierNodes, BITS, 0, 0));
        long mode = switch (policy.mode()) {
            case INHERITED -> earlierMode[0];
            case PREFERRED -> 1;
            case BOUND -> 2;
            case INTERLEAVED -> 3;
            case FIRST_TOUCH -> 4;
        };
        long[] nodes = policy.mode() == MemoryPolicy.Mode.INHERITED
                ? earlierNodes
                : Arrays.copyOf(policy.nodes().toLongArray(), WORDS);
        Libc.check("set_mempolicy", (int) GLIBC.syscall(SET_MEMPOLICY, mode, nodes, BITS));
    }

    @Override
    public void close() {
        GLIBC.syscall(SET_MEMPOLICY, earlierMode[0], earlierNodes, BITS);
    }
}
