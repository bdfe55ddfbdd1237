package io.orrery.wireup.own;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.pmi.Commits;
import io.orrery.pmi.NativeMessage;
import io.orrery.wireup.WireupJob;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The commits of this node's ranks, and those of remote ones that have come with a fence or been asked for. Another
 * node is asked once, however many ranks here wait.
 */
final class CommitStore {
    private static final String WANTED = "wanted";
    private static final String COMMIT = "commit";
    private static final String LEFT = "left";
    private static final int MAX_MEBIBYTES = 512;

    /** Counted for each commit besides its bytes, so that empty ones cannot pile up unseen. */
    private static final int OVERHEAD_BYTES = 24;

    private final WireupJob job;
    private final Map<Integer, Log> logs = new HashMap<>();
    /** A commit travels as two messages, so that it is never copied: one that announces it, and then its bytes. */
    private final Map<Integer, NativeMessage> announcedBy = new HashMap<>();

    private long bytes;

    /** One rank's commits. */
    private static final class Log {
        final List<byte[]> commits = new ArrayList<>();
        /** By index, the commits as other nodes get them. Most are the same arrays. */
        final Map<Integer, byte[]> forOtherNodes = new HashMap<>();

        long heldBytes;
        final List<Runnable> waiting = new ArrayList<>();

        /** How many commits completed fences have made visible. Later ones are stored, but not handed out yet. */
        int visible;

        int asked;
        boolean left;
    }

    CommitStore(WireupJob job) {
        this.job = job;
    }

    private Log logOf(int rank) {
        return logs.computeIfAbsent(rank, unseen -> new Log());
    }

    int count(int rank) {
        return logOf(rank).commits.size();
    }

    byte[] commit(int rank, int index) {
        return logOf(rank).commits.get(index);
    }

    /** Takes a commit if it is the next one. A gap is filled when someone asks. */
    void add(int rank, int index, byte[] commit) {
        Log log = logOf(rank);
        if (index != log.commits.size()) {
            return;
        }
        bytes += commit.length;
        if (bytes > (long) MAX_MEBIBYTES << 20) {
            throw new ProblemException(
                    Headline.DATA_DOES_NOT_FIT.with(
                            "the ranks' data", job.map().nodes().get(job.node())),
                    "it passes the limit of " + MAX_MEBIBYTES + " MiB",
                    "send bulk data over the program's own connections");
        }
        hold(log, commit);
        log.commits.add(commit);
        wake(log);
    }

    private void hold(Log log, byte[] commit) {
        long size = (long) OVERHEAD_BYTES + commit.length;
        job.holdMemory(size);
        log.heldBytes += size;
    }

    private byte[] forOtherNodes(int rank, int index) {
        return logOf(rank).forOtherNodes.computeIfAbsent(index, first -> {
            byte[] shared = Commits.forOtherNodes(commit(rank, index));
            if (shared.length != commit(rank, index).length) {
                hold(logOf(rank), shared);
            }
            return shared;
        });
    }

    void makeVisible(int rank, int count) {
        logOf(rank).visible = Math.max(logOf(rank).visible, count);
    }

    /** A peer that has not fenced yet is waited for. */
    void fetch(int rank, int first, Consumer<NativeMessage> reply) {
        if (rank < 0 || rank >= job.map().size()) {
            reply.accept(NodeMessages.refusal("the job has no rank " + rank));
            return;
        }
        int end = Math.max(1, logOf(rank).visible);
        whenStored(rank, end, () -> {
            if (count(rank) < end) {
                reply.accept(NodeMessages.refusal("rank " + rank + " has exited without a fence"));
                return;
            }
            var fitting = new ArrayList<byte[]>();
            for (int index = first, size = 0;
                    index < end && size < Commits.MAX_BYTES / 2;
                    size += commit(rank, index++).length) {
                fitting.add(commit(rank, index));
            }
            reply.accept(NativeMessage.ofNumbers(NativeMessage.DONE, 0, end).withBlobs(fitting));
        });
    }

    /** Runs a task once this node has this many of a rank's commits, or the rank has exited. */
    private void whenStored(int rank, int count, Runnable task) {
        Log log = logOf(rank);
        if (log.commits.size() >= count || log.left) {
            task.run();
            return;
        }
        log.waiting.add(() -> whenStored(rank, count, task));
        if (job.map().nodeOf(rank) != job.node() && log.asked < count) {
            log.asked = count;
            job.send(
                    job.map().nodeOf(rank),
                    NativeMessage.ofNumbers(WANTED, 0, rank, log.commits.size(), count)
                            .encode());
        }
    }

    void onMessage(int node, byte[] received) {
        NativeMessage announcement = announcedBy.remove(node);
        if (announcement != null) {
            add(announcement.numbers().get(0), announcement.numbers().get(1), received);
            return;
        }
        NativeMessage message = NodeMessages.decode(received);
        List<Integer> numbers = message.numbers();
        switch (message.kind()) {
            case WANTED ->
                whenStored(
                        numbers.get(0),
                        numbers.get(2),
                        () -> supply(node, numbers.get(0), numbers.get(1), numbers.get(2)));
            case COMMIT -> announcedBy.put(node, message);
            case LEFT -> onEnded(numbers.get(0));
            default -> throw new IllegalStateException("another node sent " + message.kind());
        }
    }

    private void supply(int node, int rank, int first, int end) {
        for (int index = first; index < Math.min(end, count(rank)); index++) {
            byte[] shared = forOtherNodes(rank, index);
            job.send(node, NativeMessage.ofNumbers(COMMIT, 0, rank, index).encode());
            job.send(node, shared);
        }
        if (count(rank) < end) {
            job.send(node, NativeMessage.ofNumbers(LEFT, 0, rank).encode());
        }
    }

    void onStarting(int rank) {
        Log earlier = logs.remove(rank);
        if (earlier != null) {
            bytes -= earlier.commits.stream().mapToLong(commit -> commit.length).sum();
            job.releaseMemory(earlier.heldBytes);
        }
    }

    void onEnded(int rank) {
        logOf(rank).left = true;
        wake(logOf(rank));
    }

    private static void wake(Log log) {
        List<Runnable> waiting = List.copyOf(log.waiting);
        log.waiting.clear();
        waiting.forEach(Runnable::run);
    }
}
