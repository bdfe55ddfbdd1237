package io.orrery.link;

import io.orrery.base.ProblemException;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.transport.Message;
import io.orrery.protocol.wire.Wire;
import io.orrery.support.MemoryBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns envelopes into messages and back, on behalf of their jobs: it counts their data against the memory budget before
 * allocating it, and whatever goes wrong fails only that job. Confined to the event loop.
 */
final class Traffic {
    private final Executor loop;
    private final HeldArrays memory;
    private final JobFailures failures;
    private final Consumer<Envelope<Wire.Payload>> receiver;

    /** A body that goes to one child after another is encoded once. This is kept until the loop's next turn. */
    private @Nullable SharedBody last;

    Traffic(Executor loop, HeldArrays memory, JobFailures failures, Consumer<Envelope<Wire.Payload>> receiver) {
        this.loop = loop;
        this.memory = memory;
        this.failures = failures;
        this.receiver = receiver;
    }

    /** @param link takes the message, and what to run once it no longer holds that */
    void send(Envelope<Wire.Payload> envelope, BiConsumer<Message, Runnable> link) {
        int job = EnvelopeCodec.jobOf(envelope.body());
        Message.Kind kind = EnvelopeCodec.kindOf(envelope.body());
        if (kind == Message.Kind.DATA && failures.hasFailed(job)) {
            return;
        }
        failures.run(job, () -> {
            SharedBody body = share(envelope.body(), job, kind);
            var parts = new ArrayList<byte[]>(1 + body.parts.size());
            parts.add(EnvelopeCodec.routeOf(envelope));
            parts.addAll(body.parts);
            body.users++;
            link.accept(new Message(kind, job, parts), body::release);
        });
    }

    private SharedBody share(Envelope.Body<Wire.Payload> body, int job, Message.Kind kind) {
        SharedBody shared = last;
        if (shared != null && shared.source == body) {
            return shared;
        }
        if (shared == null) {
            loop.execute(this::forgetLast);
        }
        forgetLast();
        shared = new SharedBody(body);
        last = shared;
        try {
            shared.encode(job, kind);
        } catch (Throwable thrown) {
            forgetLast();
            throw thrown;
        }
        return shared;
    }

    private void forgetLast() {
        if (last != null) {
            last.release();
            last = null;
        }
    }

    /** Returns the account for a message of data that begins to arrive, or nothing if the job cannot have it. */
    Optional<MemoryBudget.Account> admit(int job, int bytes) {
        try {
            return failures.hasFailed(job) ? Optional.empty() : Optional.of(memory.reserve(job, bytes));
        } catch (ProblemException e) {
            failures.fail(job, e.problem());
            return Optional.empty();
        }
    }

    void receive(Message message) {
        failures.run(message.job(), () -> receiver.accept(EnvelopeCodec.decode(message.parts())));
    }

    private final class SharedBody {
        final Envelope.Body<Wire.Payload> source;
        final List<byte[]> parts = new ArrayList<>();
        int users = 1;

        private final List<Runnable> releases = new ArrayList<>();

        SharedBody(Envelope.Body<Wire.Payload> source) {
            this.source = source;
        }

        void encode(int job, Message.Kind kind) {
            EnvelopeCodec.Encoding encoding = EnvelopeCodec.encode(source);
            if (kind == Message.Kind.DATA) {
                releases.add(memory.hold(job, encoding.attachments()));
                releases.add(memory.reserve(job, encoding.body().getSerializedSize())::close);
            }
            parts.add(encoding.body().toByteArray());
            parts.addAll(encoding.attachments());
        }

        void release() {
            if (--users == 0) {
                releases.forEach(Runnable::run);
            }
        }
    }
}
