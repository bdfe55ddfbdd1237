package io.orrery.node.streams;

import io.orrery.api.JobSpec;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.Conduit;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The standard input of the ranks here that get the job's. A lone reader on the head's node has the launcher's own
 * descriptor, where it can. Otherwise the head's bytes are copied to pipes, at the pace of the slowest. Confined to the
 * event loop.
 */
public final class JobInput implements Conduit.Listener {
    /**
     * The input of one run of a rank.
     *
     * @param childEnd for the caller to close
     * @param onRunEnded to be run once
     */
    record Feed(int childEnd, Runnable onRunEnded) {}

    private final int job;
    private final Launch launch;
    private final Conduits conduits;
    private final Consumer<Report> head;
    private final List<Conduit> pipes = new ArrayList<>();
    private long unconfirmed;
    /** No more will come, so a rank that is restarted now reads end of file. */
    private boolean over;

    /** The end that a lone reader reads. It is kept for the rank's next run, and to see what the last one has left. */
    private int readEnd = Descriptors.NONE;

    private int runs;
    private long written;

    JobInput(int job, Launch launch, Conduits conduits, Consumer<Report> head) {
        this.job = job;
        this.launch = launch;
        this.conduits = conduits;
        this.head = head;
    }

    Feed open() throws SystemError {
        if (launch.ownInput().isPresent()) {
            return new Feed(launch.ownInput().get().duplicate(), () -> {});
        }
        if (launch.inputRank() == JobSpec.ALL_RANKS) {
            Descriptors.Ends ends = Descriptors.pipeToChild();
            Conduit pipe = writeTo(ends.ours());
            return new Feed(ends.theirs(), () -> {
                pipe.close();
                confirm();
            });
        }
        if (runs == 0) {
            Descriptors.Ends ends = Descriptors.pipeToChild();
            readEnd = ends.theirs();
            writeTo(ends.ours());
        }
        runs++;
        return new Feed(Descriptors.duplicate(readEnd), this::onLoneRunEnded);
    }

    private Conduit writeTo(int fd) {
        var pipe = conduits.open(fd, this);
        pipes.add(pipe);
        if (over) {
            pipe.finish();
        }
        return pipe;
    }

    /** A restarted rank's new run is opened before the old one ends. */
    private void onLoneRunEnded() {
        if (--runs == 0) {
            long read = written - Descriptors.unreadBytes(readEnd);
            Descriptors.close(readEnd);
            pipes.forEach(Conduit::close);
            close(read);
        }
    }

    /** An empty array is the end of the input. */
    public void accept(byte[] bytes) {
        for (Conduit pipe : List.copyOf(pipes)) {
            if (bytes.length == 0) {
                pipe.finish();
            } else {
                pipe.send(bytes);
            }
        }
        over |= bytes.length == 0;
        unconfirmed += bytes.length;
        confirm();
    }

    /** Tells the head how much more it may send. */
    private void confirm() {
        if (unconfirmed == 0) {
            return;
        }
        pipes.removeIf(Conduit::isClosed);
        long unsent = 0;
        for (Conduit pipe : pipes) {
            unsent = Math.max(unsent, pipe.unsentBytes());
        }
        if (pipes.isEmpty()) {
            close(0);
        } else if (unsent < unconfirmed) {
            head.accept(new Report.InputTaken(job, (int) (unconfirmed - unsent)));
            unconfirmed = unsent;
        }
    }

    private void close(long read) {
        unconfirmed = 0;
        over = true;
        head.accept(new Report.InputClosed(job, read));
    }

    @Override
    public void onData(byte[] bytes) {
        throw new IllegalStateException("an input pipe is never read");
    }

    @Override
    public void onSent(int count) {
        written += count;
        confirm();
    }

    @Override
    public void onEnd() {
        confirm();
    }
}
