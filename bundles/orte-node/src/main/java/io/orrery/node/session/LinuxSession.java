package io.orrery.node.session;

import io.orrery.wireup.RankSetup;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A job's share of the node's session directories, and its Unix sockets. */
public final class LinuxSession implements JobSession {
    private final int job;
    private final SessionDirectories directories;
    private final SharedTopology topology;
    private final JobListeners listeners;

    public LinuxSession(int job, SessionDirectories directories, SharedTopology topology, JobListeners listeners) {
        this.job = job;
        this.directories = directories;
        this.topology = topology;
        this.listeners = listeners;
    }

    @Override
    public Path directory() {
        return directories.temporary(job);
    }

    @Override
    public Optional<Path> sharedMemoryPath() {
        return directories.sharedMemoryPath(job);
    }

    @Override
    public Path sharedMemoryDirectory() {
        return directories.sharedMemory(job);
    }

    @Override
    public Optional<Path> writeTopology() {
        return topology.writeTo(this::directory);
    }

    @Override
    public String listen(Function<RankSetup.Socket, Consumer<byte[]>> acceptor) {
        return listeners.listen(acceptor);
    }

    @Override
    public void closeSockets() {
        listeners.close();
    }

    @Override
    public void removeDirectories() {
        directories.remove(job);
    }
}
