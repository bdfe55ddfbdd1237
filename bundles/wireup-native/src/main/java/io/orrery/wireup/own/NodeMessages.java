package io.orrery.wireup.own;

import io.orrery.pmi.NativeMessage;
import io.orrery.pmi.PmiException;

/** The messages that the parts of the server have in common. */
final class NodeMessages {
    static final NativeMessage DONE = NativeMessage.ofTexts(NativeMessage.DONE, 0);

    private NodeMessages() {}

    static NativeMessage refusal(String reason) {
        return NativeMessage.ofTexts(NativeMessage.REFUSED, 0, reason);
    }

    /** Reads one whole message from another node. */
    static NativeMessage decode(byte[] bytes) {
        try {
            return new NativeMessage.Reader().feed(bytes, bytes.length).get(0);
        } catch (PmiException e) {
            throw new IllegalStateException("another node sent what this one would not", e);
        }
    }
}
