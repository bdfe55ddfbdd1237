package io.orrery.wireup;

import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** A rank that is about to start. Valid only during {@link Wireup.Session#prepare}. */
@ProviderType
public interface RankSetup {
    int rank();

    /** Sets a variable in its environment. */
    void set(String name, String value);

    /** Sets a variable, unless the user has. */
    void setDefault(String name, String value);

    /**
     * Gives the rank a connected Unix stream socket, whose number it finds in a variable.
     *
     * @param receiver gets the bytes that the rank sends, on the event thread
     */
    Socket connect(String variable, Consumer<byte[]> receiver);

    /** The node's end of a rank's socket. Confined to the event thread. */
    @ProviderType
    interface Socket {
        /** Queues bytes, and keeps the array. While the rank does not read, nothing more is read from it. */
        void send(byte[] bytes);
    }
}
