package io.orrery.dvm.connected;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.dvm.protocol.DvmAddress;
import io.orrery.dvm.protocol.DvmFinder;
import io.orrery.dvm.remote.AsyncResult;
import io.orrery.dvm.remote.Call;
import io.orrery.dvm.remote.Message;
import io.orrery.dvm.remote.Peer;
import io.orrery.headline.Headline;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.ElasticPool;
import io.orrery.linux.loop.EventLoop;
import io.orrery.support.Problems;
import io.orrery.support.Reasons;
import io.orrery.support.json.JsonObject;
import java.nio.channels.ClosedChannelException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A program's connection to a DVM. Its loop always reads, and the program's own code only runs in its pool, so a listener or a stream that blocks holds up
 * nothing else. When the connection ends, so do its threads. Safe from any thread.
 */
final class Connection {
    private static final String CLOSED_HERE = "this program has closed the connection";

    private final DvmAddress address;
    private final EventLoop loop;
    private final ElasticPool pool;
    private final Peer peer;
    private final Map<Integer, Receiver> receivers = new ConcurrentHashMap<>();
    private final AtomicInteger lastReceiver = new AtomicInteger(Call.ENDINGS);
    private final CompletableFuture<Void> ended;

    /** @throws ProblemException if the DVM does not accept */
    Connection(DvmFinder.Found dvm) {
        address = dvm.address();
        try {
            loop = new EventLoop("orrery-connection", bug -> Problems.log(Problems.traceOf(bug)));
        } catch (SystemError e) {
            Descriptors.close(dvm.socket());
            throw new ProblemException(Headline.CANNOT_CONNECT.with(address), Reasons.of(e), e.remedy());
        }
        try {
            peer = Dialer.dial(loop, dvm, this::route);
        } catch (RuntimeException e) {
            loop.close();
            throw e;
        }
        pool = new ElasticPool("orrery-connected", loop);
        ended = peer.gone().thenAccept(this::onGone);
    }

    private void route(Peer.Incoming message) {
        Receiver receiver = receivers.get(message.address());
        if (receiver == null) {
            message.fail(new ClosedChannelException());
        } else {
            receiver.onMessage(message);
        }
    }

    private void onGone(String reason) {
        Problem problem = problemOf(reason);
        receivers.values().forEach(receiver -> receiver.onDisconnected(problem));
        receivers.clear();
        pool.close();
        loop.close();
    }

    private Problem problemOf(String reason) {
        boolean asked = reason.equals(CLOSED_HERE);
        return new Problem(
                Headline.DISCONNECTED.with(address),
                asked ? reason : reason + "; the DVM has ended, or has given this program up",
                (asked ? "connect again" : "connect again once it runs")
                        + ", and find the detached jobs by their ids or keys");
    }

    /** Returns threads for the program's code. */
    Executor pool() {
        return pool;
    }

    /** Completes when the connection has ended, and the receivers have been told. */
    CompletableFuture<Void> ended() {
        return ended;
    }

    /** Returns whether the program itself has closed the connection. */
    boolean wasClosedHere() {
        return peer.gone().getNow("").equals(CLOSED_HERE);
    }

    /** Returns an address that no receiver has had. */
    int newAddress() {
        return lastReceiver.incrementAndGet();
    }

    void register(int at, Receiver receiver) {
        receivers.put(at, receiver);
        if (peer.gone().isDone()) {
            receivers.remove(at);
            receiver.onDisconnected(problemOf(peer.gone().join()));
        }
    }

    void unregister(int at) {
        receivers.remove(at);
    }

    /** Forgets the receiver, and has the DVM close its subscription. */
    void unsubscribe(int at) {
        if (receivers.remove(at) != null) {
            peer.tell(Call.UNSUBSCRIBE.address(), Message.of(new JsonObject().put("receiver", at)));
        }
    }

    /** Waits for the answer, and throws what the DVM has thrown. */
    Message call(Call call, JsonObject request) {
        return call(call, request, answer -> answer);
    }

    /** @param reader gets the answer on the loop, before any later message is looked at */
    <T> T call(Call call, JsonObject request, Function<Message, T> reader) {
        return await(peer.call(call.address(), Message.of(request), reader));
    }

    private <T> T await(CompletableFuture<T> answer) {
        try {
            return answer.join();
        } catch (CompletionException e) {
            // A new exception has the caller's stack trace, and not the loop's.
            Throwable failure = Problems.unwrap(e);
            if (failure instanceof IllegalArgumentException) {
                throw new IllegalArgumentException(failure.getMessage());
            }
            throw new ProblemException(
                    failure instanceof Peer.GoneException ? problemOf(Reasons.of(failure)) : Problems.of(failure));
        }
    }

    /** As {@link #call}, for a call that sends items before its answer. They are passed on in order, on this thread. */
    Message collect(Call call, JsonObject request, Consumer<Message> taker) {
        var items = new ItemQueue();
        int at = newAddress();
        register(at, items);
        try {
            CompletableFuture<Message> answer = peer.call(call.address(), Message.of(request.put("receiver", at)));
            var unused = answer.whenComplete((message, failure) -> items.end());
            items.drainTo(taker);
            return await(answer);
        } finally {
            unregister(at);
        }
    }

    /**
     * Makes a call that starts something, and returns its {@link AsyncResult}, which completes in the pool.
     *
     * @return nothing if the answer is empty, and so no outcome will follow
     */
    Optional<CompletableFuture<JsonObject>> begin(Call call, JsonObject request) {
        var outcome = new CompletableFuture<JsonObject>();
        int at = newAddress();
        register(at, new Receiver() {
            @Override
            public void onMessage(Peer.Incoming notice) {
                unregister(at);
                pool.execute(() -> AsyncResult.complete(outcome, notice.body()));
            }

            @Override
            public void onDisconnected(Problem problem) {
                pool.execute(() -> outcome.completeExceptionally(new ProblemException(problem)));
            }
        });
        boolean begun = false;
        try {
            begun = !call(call, request.put("receiver", at)).isEmpty();
            return begun ? Optional.of(outcome) : Optional.empty();
        } finally {
            if (!begun) {
                unregister(at);
            }
        }
    }

    /** Repeating it does nothing. */
    void close() {
        peer.close(CLOSED_HERE);
        peer.gone().join();
        loop.close();
    }
}
