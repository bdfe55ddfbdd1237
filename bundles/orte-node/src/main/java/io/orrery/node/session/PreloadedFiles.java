package io.orrery.node.session;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.node.job.NodeServices;
import io.orrery.protocol.Order;
import io.orrery.protocol.Preloading;
import io.orrery.protocol.Report;
import io.orrery.support.JobGuard;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Reasons;
import io.orrery.support.SerialExecutor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Executor;

/** The copies of the files that the head sends to this node for a job. Workers write them, in the order of their pieces. */
public final class PreloadedFiles {
    private final JobSession session;
    private final NodeServices node;
    private final JobGuard guard;
    private final Executor writer;
    private final MemoryBudget.Account memory;

    private boolean closed;

    public PreloadedFiles(int job, JobSession session, NodeServices node, JobGuard guard) {
        this.session = session;
        this.node = node;
        this.guard = guard;
        writer = new SerialExecutor(node.workers());
        memory = node.memory().open(job);
    }

    /** Makes their directory, and returns it. This may block. */
    public synchronized Path open() {
        try {
            return Files.createDirectory(directory());
        } catch (IOException e) {
            throw unwritable("the job's files", e);
        }
    }

    private Path directory() {
        return session.directory().resolve(Preloading.DIRECTORY);
    }

    /** Call it on the loop. */
    public void store(Order.Store piece) {
        int bytes = piece.bytes().capacity();
        memory.hold(bytes);
        guard.offload(writer, () -> write(piece), () -> {
            memory.release(bytes);
            node.head().accept(new Report.Stored(piece.job()));
        });
    }

    private synchronized void write(Order.Store piece) {
        if (closed) {
            return;
        }
        Path file = RawText.resolve(directory(), piece.name());
        try {
            Files.createDirectories(file.resolveSibling(""));
            Files.write(file, piece.bytes().array(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            if (piece.mode() >= 0) {
                Files.setAttribute(file, "unix:mode", piece.mode());
            }
        } catch (IOException e) {
            closed = true;
            throw unwritable(piece.name(), e);
        }
    }

    private ProblemException unwritable(String what, IOException cause) {
        return new ProblemException(
                "cannot store " + what + " in " + RawText.of(directory()) + " on " + node.host(),
                Reasons.of(cause),
                "let Orrery make session directories on a file system that has room, with TMPDIR or orte_tmpdir_base");
    }

    /** Nothing is written once it returns, so the session's directories can be removed. This may block. */
    public void close() {
        memory.close();
        synchronized (this) {
            closed = true;
        }
    }
}
