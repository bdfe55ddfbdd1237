package io.orrery.node.session;

import io.orrery.wireup.RankSetup;
import io.orrery.wireup.WireupJob;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** What a job's components leave on this node: its directories, and the sockets on which they listen. */
public interface JobSession {
    /** As {@link WireupJob#directory}. Safe from any thread, as are the next two. */
    Path directory();

    Optional<Path> sharedMemoryPath();

    Path sharedMemoryDirectory();

    /** Writes the node's hardware into the directory. This may block. */
    Optional<Path> writeTopology();

    /** As {@link WireupJob#listen}. */
    String listen(Function<RankSetup.Socket, Consumer<byte[]>> acceptor);

    /** Call it on the loop. */
    void closeSockets();

    /** This may block. */
    void removeDirectories();
}
