package io.orrery.node.streams;

import io.orrery.api.Output;
import io.orrery.linux.loop.Conduit;
import io.orrery.protocol.Report;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Reads the output of a job's ranks on this node, no faster than the head writes it. Once the window is full,
 * streams wait their turn and the ranks block on their pipes. Confined to the event loop.
 */
public final class JobOutput {
    private static final int MAX_WINDOW_BYTES = 512 * 1024;

    /** What the head should have to hold for a job, whatever its number of nodes. */
    private static final int ALL_WINDOWS_BYTES = 32 * 1024 * 1024;

    private final int window;

    private final int job;
    private final Conduits conduits;
    private final Consumer<Report> head;

    private final Queue<RankStream> waiting = new ArrayDeque<>();
    private long inFlight;

    private boolean discarding;

    public JobOutput(int job, int nodes, Conduits conduits, Consumer<Report> head) {
        window = Math.min(MAX_WINDOW_BYTES, ALL_WINDOWS_BYTES / nodes);
        this.job = job;
        this.conduits = conduits;
        this.head = head;
    }

    RankStream read(int rank, Output.Channel channel, int fd, Runnable whenEnded) {
        return new RankStream(rank, channel, fd, whenEnded);
    }

    public void taken(int cost) {
        inFlight -= cost;
        serveWaiting();
    }

    /** The head is gone, and will take nothing more. */
    public void discard() {
        discarding = true;
        serveWaiting();
    }

    private boolean hasRoom() {
        return discarding || inFlight < window;
    }

    private void serveWaiting() {
        while (hasRoom() && !waiting.isEmpty()) {
            waiting.remove().serve();
        }
    }

    /** One of a rank's two streams. */
    final class RankStream implements Conduit.Listener {
        private final int rank;
        private final Output.Channel channel;
        private final Conduit conduit;
        private final Runnable whenEnded;
        private boolean queued;
        private boolean finishing;
        private boolean spoke;
        private long readWhileFinishing;

        private RankStream(int rank, Output.Channel channel, int fd, Runnable whenEnded) {
            this.whenEnded = whenEnded;
            this.rank = rank;
            this.channel = channel;
            conduit = conduits.open(fd, this);
            conduit.setReading(true);
        }

        /** The rank's group is gone. Takes what it wrote, without waiting for a child that left the group. */
        void finish() {
            finishing = true;
            conduit.setReading(false);
            enqueue();
            serveWaiting();
        }

        private void enqueue() {
            if (!queued && !conduit.isClosed()) {
                queued = waiting.add(this);
            }
        }

        private void serve() {
            queued = false;
            boolean gotData = conduit.readOnce();
            if (!finishing) {
                conduit.setReading(true);
            } else if (gotData && readWhileFinishing < Conduit.MAX_DRAINED_BYTES) {
                enqueue();
            } else if (!conduit.isClosed()) {
                conduit.close();
                onEnd();
            }
        }

        @Override
        public boolean wantsData() {
            if (!hasRoom()) {
                enqueue();
            }
            return hasRoom();
        }

        @Override
        public void onData(byte[] bytes) {
            spoke = true;
            readWhileFinishing += finishing ? bytes.length : 0;
            report(bytes);
        }

        @Override
        public void onEnd() {
            if (spoke) {
                report(new byte[0]);
            }
            whenEnded.run();
        }

        private void report(byte[] bytes) {
            if (!discarding) {
                var wrote = new Report.Wrote(job, rank, channel, ByteBuffer.wrap(bytes));
                inFlight += wrote.cost();
                head.accept(wrote);
            }
        }
    }
}
