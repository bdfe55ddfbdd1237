package io.orrery.linux.descriptor;

import static io.orrery.linux.libc.Libc.GLIBC;

import io.orrery.linux.libc.Libc;
import org.jspecify.annotations.Nullable;

/**
 * A descriptor whose open file belongs to another process too, so that its flags must stay as they are. It is read and
 * written without blocking all the same, where its kind allows. Safe from any thread: closing waits for a call that is
 * under way, which so never meets the number in another use.
 */
final class SharedDescriptor {
    private static final int RECHECK_MILLIS = 100;
    private static final int POLLIN = 1;
    private static final int POLLOUT = 4;

    final int fd;
    private final boolean writes;
    private final boolean owned;
    private @Nullable FileIdentity identity;
    /** A pipe is opened anew, because only that gives flags of our own. */
    private int privateCopy = Descriptors.NONE;

    private int users;
    private boolean closed;

    /** @param owned whether closing this closes the descriptor */
    SharedDescriptor(int fd, boolean writes, boolean owned) {
        this.fd = fd;
        this.writes = writes;
        this.owned = owned;
    }

    /** Returns false once it is closed. Otherwise the descriptor stays open until {@link #leave}. */
    synchronized boolean enter() {
        users += closed ? 0 : 1;
        return !closed;
    }

    synchronized void leave() {
        if (--users == 0 && closed) {
            Descriptors.close(privateCopy);
            Descriptors.close(owned ? fd : Descriptors.NONE);
        }
    }

    synchronized boolean isClosed() {
        return closed;
    }

    synchronized void close() {
        if (enter()) {
            closed = true;
            leave();
        }
    }

    /** Waits a short while for it to be ready, or only waits. Returns whether it is. */
    boolean await(boolean onlyWait) {
        return GLIBC.poll(new int[] {onlyWait ? Descriptors.NONE : fd, writes ? POLLOUT : POLLIN}, 1, RECHECK_MILLIS)
                > 0;
    }

    synchronized FileIdentity identity() {
        if (identity == null) {
            identity = FileIdentity.of(fd);
            if (identity.isPipe()) {
                int flags = (writes ? 1 : 0) | Libc.O_NONBLOCK | Libc.O_CLOEXEC;
                privateCopy = Math.max(Descriptors.NONE, GLIBC.open(Libc.cString("/proc/self/fd/" + fd), flags, 0));
            }
        }
        return identity;
    }

    /** Returns the descriptor to read or write. */
    synchronized int handle() {
        return identity().isPipe() && privateCopy != Descriptors.NONE ? privateCopy : fd;
    }
}
