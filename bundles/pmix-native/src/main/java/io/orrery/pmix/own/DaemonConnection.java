package io.orrery.pmix.own;

import io.orrery.pmi.NativeMessage;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A rank's requests to its node's daemon. */
final class DaemonConnection implements Connection {
    private final Requests daemon;
    private final Identity identity;

    DaemonConnection(Requests daemon, String id) {
        this.daemon = daemon;
        NativeMessage hello = daemon.call(NativeMessage.ofTexts(NativeMessage.HELLO, 0, id));
        List<Integer> numbers = hello.numbers();
        var attributes = new HashMap<String, String>();
        for (int i = 1; i + 1 < hello.texts().size(); i += 2) {
            attributes.put(hello.texts().get(i), hello.texts().get(i + 1));
        }
        identity = new Identity(
                hello.texts().get(0),
                numbers.get(0),
                numbers.get(1),
                numbers.get(2),
                numbers.get(3),
                numbers.subList(4, numbers.size()),
                attributes);
    }

    @Override
    public Identity identity() {
        return identity;
    }

    @Override
    public Set<Ability> abilities() {
        return EnumSet.allOf(Ability.class);
    }

    @Override
    public CompletableFuture<Void> fence(byte[] commit, BitSet ranks, boolean collect) {
        return daemon.send(NativeMessage.ofNumbers(NativeMessage.FENCE, 0, collect ? 1 : 0)
                        .withBlobs(List.of(ranks.toByteArray(), commit)))
                .thenAccept(done -> {});
    }

    /** A reply has as many commits as fit a message, and says how many there are in all. */
    @Override
    public List<byte[]> fetch(int rank, int first) {
        var commits = new ArrayList<byte[]>();
        for (int end = first + 1; first + commits.size() < end; ) {
            NativeMessage reply =
                    daemon.call(NativeMessage.ofNumbers(NativeMessage.FETCH, 0, rank, first + commits.size()));
            commits.addAll(reply.blobs());
            end = reply.numbers().get(0);
        }
        return commits;
    }

    @Override
    public void publish(String service, String port) {
        daemon.call(NativeMessage.ofTexts(NativeMessage.PUBLISH, 0, service, port));
    }

    @Override
    public Optional<String> lookup(String service) {
        return daemon.call(NativeMessage.ofTexts(NativeMessage.LOOKUP, 0, service)).texts().stream()
                .findFirst();
    }

    @Override
    public void unpublish(String service) {
        daemon.call(NativeMessage.ofTexts(NativeMessage.UNPUBLISH, 0, service));
    }

    @Override
    public void abort(int status, String message) {
        daemon.call(new NativeMessage(NativeMessage.ABORT, 0, List.of(status), List.of(message), List.of()));
    }

    @Override
    public void close() {
        daemon.call(NativeMessage.ofTexts(NativeMessage.FINALIZE, 0));
    }
}
