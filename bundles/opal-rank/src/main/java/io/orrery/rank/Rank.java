package io.orrery.rank;

import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import io.orrery.pmix.Scope;
import io.orrery.topo.Locality;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.osgi.annotation.versioning.ProviderType;

/**
 * This process, as a member of its job. Safe from any thread. A method throws {@link
 * io.orrery.base.ProblemException} if the launcher fails, or cannot do what is asked.
 */
@ProviderType
public interface Rank extends AutoCloseable {
    /** The largest value. All that is put between two fences may have twice as much, less the keys. */
    int MAX_VALUE_BYTES = 32 << 20;

    /** The longest key, service name or port, in characters. */
    int MAX_KEY_LENGTH = 255;

    /** Returns the modex key of a component, such as {@code btl.tcp.2.0}. */
    static String componentKey(String framework, String component, int major, int minor) {
        return framework + "." + component + "." + major + "." + minor;
    }

    Identity identity();

    default int rank() {
        return identity().rank();
    }

    default int size() {
        return identity().size();
    }

    /** Returns the name of the pmix component in use. */
    String component();

    /** Returns whether that component has an ability. */
    boolean can(Connection.Ability ability);

    /** Returns a job attribute by its PMIx name, such as {@code pmix.local.size}. */
    Optional<String> attribute(String name);

    /** Stores a copy of a value. Peers see it after the next fence that they share with this rank. */
    void put(Scope scope, String key, byte[] value);

    /** Publishes the puts, and waits for all ranks to do the same. */
    void fence();

    /** As {@link #fence()}, among some ranks, of which this must be one. */
    void fence(Set<Integer> ranks);

    /** Starts a fence over the job, and returns at once. */
    CompletableFuture<Void> fenceAsync();

    /** Starts a fence among some ranks, and returns at once. */
    CompletableFuture<Void> fenceAsync(Set<Integer> ranks);

    /** Returns a copy of what a rank put, if its scope lets this one see it. It waits for fences that are under way. */
    Optional<byte[]> get(int peer, String key);

    /**
     * Puts a value for the modex, in which all ranks tell each other how to be reached.
     *
     * @param synchronous whether the sender needs every rank to have arrived before {@link #exchange} returns
     */
    void send(String key, byte[] value, boolean synchronous);

    /** The modex fence. It does not block if no sender needs that, and the component can do without. */
    void exchange();

    /** Returns what a rank sent. */
    default Optional<byte[]> receive(int peer, String key) {
        return get(peer, key);
    }

    /** Returns what this rank shares with a peer, as they were bound when they joined. Fence once before asking. */
    Locality locality(int peer);

    /** Makes a port known under a name. Both are printable ASCII, without spaces, {@code =} or {@code ;}. */
    void publish(String service, String port);

    Optional<String> lookup(String service);

    void unpublish(String service);

    /** Asks the launcher to end the whole job. It may end this process before it returns; if not, exit next. */
    void abort(int status, String message);

    /** Waits for the fences that are under way, and leaves the job. Repeating it does nothing. */
    @Override
    void close();

    /**
     * Selects the pmix component anew, and moves to the winner. All ranks must call it, each with no other call under
     * way. It is a fence, and all that was put can still be read after it. Published names are not carried over.
     *
     * @param parameters MCA variables that are added to those of the join, such as {@code pmix=s1}
     * @throws io.orrery.base.ProblemException if the ranks do not agree on the winner; then all keep what they had
     */
    void reselect(Map<String, String> parameters);
}
