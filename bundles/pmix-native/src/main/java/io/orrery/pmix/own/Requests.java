package io.orrery.pmix.own;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.socket.UnixSockets;
import io.orrery.pmi.NativeMessage;
import io.orrery.pmi.PmiException;
import io.orrery.support.Reasons;
import io.orrery.support.Workers;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The socket to the daemon. Any number of requests may be open; if it is lost, they all fail. */
final class Requests {
    private final int fd;
    private final DescriptorOutput out;
    private final Map<Integer, CompletableFuture<NativeMessage>> open = new HashMap<>();
    private int lastTag;
    private int closingTag;
    private @Nullable ProblemException loss;

    Requests(String server) {
        try {
            fd = UnixSockets.connect(server);
        } catch (SystemError e) {
            throw lost(Reasons.of(e));
        }
        if (!UnixSockets.isOurUsers(fd)) {
            Descriptors.close(fd);
            throw lost("another user listens at " + server);
        }
        out = DescriptorOutput.owning(fd);
        Workers.daemon("orrery-replies", this::readReplies).start();
    }

    /** The reply fails if the daemon refuses. */
    CompletableFuture<NativeMessage> send(NativeMessage request) {
        var reply = new CompletableFuture<NativeMessage>();
        int tag;
        synchronized (open) {
            if (loss != null) {
                throw loss;
            }
            tag = ++lastTag;
            closingTag = request.kind().equals(NativeMessage.FINALIZE) ? tag : closingTag;
            open.put(tag, reply);
        }
        try {
            out.write(request.withTag(tag).encode());
        } catch (IOException e) {
            throw lost("it closed the connection");
        }
        return reply;
    }

    NativeMessage call(NativeMessage request) {
        try {
            return send(request).join();
        } catch (CompletionException e) {
            throw (ProblemException) requireNonNull(e.getCause());
        }
    }

    private void readReplies() {
        String reason = "it closed the connection";
        var reader = new NativeMessage.Reader();
        byte[] buffer = new byte[64 * 1024];
        try (out;
                var in = new DescriptorInput(fd)) {
            for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
                for (NativeMessage reply : reader.feed(buffer, count)) {
                    if (deliver(reply)) {
                        return;
                    }
                }
            }
        } catch (IOException | PmiException e) {
            reason = String.valueOf(e.getMessage());
        }
        synchronized (open) {
            ProblemException failure = lost(reason);
            loss = failure;
            open.values().forEach(reply -> reply.completeExceptionally(failure));
        }
    }

    /** Returns whether it was the last. */
    private boolean deliver(NativeMessage reply) throws PmiException {
        synchronized (open) {
            CompletableFuture<NativeMessage> waiting = open.remove(reply.tag());
            if (waiting == null) {
                throw new PmiException("it sent a reply to no open request");
            }
            if (reply.kind().equals(NativeMessage.REFUSED)) {
                waiting.completeExceptionally(new ProblemException(
                        "Orrery's daemon refused a request", reply.texts().get(0), ""));
            } else {
                waiting.complete(reply);
            }
            return reply.tag() == closingTag;
        }
    }

    private static ProblemException lost(String reason) {
        return new ProblemException(
                "cannot reach Orrery's daemon",
                reason,
                "if the job still runs, check that this process shares the daemon's user and network namespace");
    }
}
