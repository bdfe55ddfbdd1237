package io.orrery.node.streams;

import io.orrery.linux.loop.Conduit;
import io.orrery.protocol.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Copies a job's input to the ranks here that get it, at the pace of the slowest. Confined to the event loop. */
public final class JobInput implements Conduit.Listener {
    private final int job;
    private final Conduits conduits;
    private final Consumer<Report> head;
    private final List<Conduit> pipes = new ArrayList<>();
    private long unconfirmed;
    /** No more will come, so a rank that is restarted now reads end of file. */
    private boolean over;

    public JobInput(int job, Conduits conduits, Consumer<Report> head) {
        this.job = job;
        this.conduits = conduits;
        this.head = head;
    }

    Conduit writeTo(int fd) {
        var pipe = conduits.open(fd, this);
        pipes.add(pipe);
        if (over) {
            pipe.finish();
        }
        return pipe;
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
    void confirm() {
        if (unconfirmed == 0) {
            return;
        }
        pipes.removeIf(Conduit::isClosed);
        long unsent = 0;
        for (Conduit pipe : pipes) {
            unsent = Math.max(unsent, pipe.unsentBytes());
        }
        if (pipes.isEmpty()) {
            unconfirmed = 0;
            over = true;
            head.accept(new Report.InputClosed(job));
        } else if (unsent < unconfirmed) {
            head.accept(new Report.InputTaken(job, (int) (unconfirmed - unsent)));
            unconfirmed = unsent;
        }
    }

    @Override
    public void onData(byte[] bytes) {
        throw new IllegalStateException("an input pipe is never read");
    }

    @Override
    public void onSent(int count) {
        confirm();
    }

    @Override
    public void onEnd() {
        confirm();
    }
}
