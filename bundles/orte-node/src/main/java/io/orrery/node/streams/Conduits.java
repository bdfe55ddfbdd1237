package io.orrery.node.streams;

import io.orrery.linux.loop.Conduit;

/** Puts descriptors on the event loop, behind one job's guard. */
public interface Conduits {
    Conduit open(int fd, Conduit.Listener listener);
}
