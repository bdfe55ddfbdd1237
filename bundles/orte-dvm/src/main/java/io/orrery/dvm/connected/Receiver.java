package io.orrery.dvm.connected;

import io.orrery.base.Problem;
import io.orrery.dvm.remote.Peer;

/** Something in the program that the DVM sends to. Both methods are called on the connection's loop, and must not block. */
interface Receiver {
    void onMessage(Peer.Incoming message);

    /** Nothing more will come. It may be told twice. */
    default void onDisconnected(Problem problem) {}
}
