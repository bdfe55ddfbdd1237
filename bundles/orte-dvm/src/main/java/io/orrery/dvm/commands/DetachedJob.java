package io.orrery.dvm.commands;

import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.command.Invocation;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A job whose client does not wait. Its output and its warnings go to a file, which is made at their first byte. */
final class DetachedJob extends OutputStream {
    private final Invocation invocation;
    private final String dvmName;
    private final CompletableFuture<Integer> id = new CompletableFuture<>();
    private @Nullable OutputStream file;

    DetachedJob(Invocation invocation, String dvmName) {
        this.invocation = invocation;
        this.dvmName = dvmName;
    }

    CompletableFuture<Integer> submit(JobSpec.Builder job, Function<JobSpec, Job> launcher) {
        if (!Files.isWritable(invocation.directory())) {
            throw new ProblemException(
                    "cannot keep the job's output",
                    invocation.directory() + " is not writable",
                    "submit from another directory, and use --wdir");
        }
        var unused = launcher.apply(job.output(new Output.Merged(this, this, false))
                .listener(this::onEvent)
                .build());
        return id.thenApply(number -> {
            invocation.print(number + "\n");
            return 0;
        });
    }

    private void onEvent(JobEvent event) {
        try {
            if (event instanceof JobEvent.Accepted accepted) {
                id.complete(accepted.job());
            } else if (event instanceof JobEvent.Warning warning && id.isDone()) {
                write(RawText.encode("orrery: warning: " + RawText.visible(warning.message()) + "\n"));
            } else if (event instanceof JobEvent.Warning warning) {
                invocation.warn(warning.message());
            } else if (event instanceof JobEvent.Ended) {
                close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value});
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        if (file == null) {
            Path path = invocation.directory().resolve("orrery-" + dvmName + "-" + id.join() + ".out");
            file = Channels.newOutputStream(Files.newByteChannel(
                    path,
                    Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND),
                    PosixFilePermissions.asFileAttribute(permissions())));
        }
        file.write(bytes, offset, length);
    }

    private Set<PosixFilePermission> permissions() {
        int mode = 0666 & ~invocation.invoker().limits().umask();
        var letters = new StringBuilder();
        for (int bit = 0; bit < 9; bit++) {
            letters.append((mode & (0400 >> bit)) == 0 ? '-' : "rwx".charAt(bit % 3));
        }
        return PosixFilePermissions.fromString(letters.toString());
    }

    @Override
    public synchronized void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }
}
