package io.orrery.pmix;

import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A rank's connection to its launcher. It moves <em>commits</em>: at each fence, the opaque bytes of all that the rank
 * has put since the last. One thread makes all calls but {@link #abort}. Any may block, or throw ProblemException.
 */
@ConsumerType
public interface Connection {
    /** What only some connections can do. The rank library refuses what they cannot. */
    enum Ability {
        /** Commits reach the peers. Without this, a fence is a barrier. */
        DATA,
        /** A fence may be over some ranks only, and returns before it completes, so several can be under way. */
        OPEN_FENCES,
        /** {@link #fetch} reaches a peer whose commits no fence has delivered. */
        ON_DEMAND,
        NAME_SERVICE
    }

    Identity identity();

    Set<Ability> abilities();

    /**
     * Publishes a commit, which may be empty, and synchronises. No earlier fence over these ranks is under way.
     *
     * @param ranks empty for the whole job
     * @param collect whether to deliver the commits now, and not when they are fetched
     */
    CompletableFuture<Void> fence(byte[] commit, BitSet ranks, boolean collect);

    /** Returns a peer's commits from the one with that index, up to that of the last fence that we shared with it. */
    List<byte[]> fetch(int rank, int first);

    default void publish(String service, String port) {
        throw new UnsupportedOperationException();
    }

    default Optional<String> lookup(String service) {
        throw new UnsupportedOperationException();
    }

    default void unpublish(String service) {
        throw new UnsupportedOperationException();
    }

    /** Asks the launcher to end the job. It may end this process before it returns. */
    void abort(int status, String message);

    /** Says goodbye. */
    void close();
}
