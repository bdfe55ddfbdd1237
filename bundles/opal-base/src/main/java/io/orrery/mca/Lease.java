package io.orrery.mca;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** The use of one version of a component. It stays open and installed until its last lease ends. */
@ProviderType
public interface Lease<C> extends AutoCloseable {
    /** Returns the component's name. */
    String name();

    /** Returns the version of the component's bundle. */
    default String version() {
        return "0.0.0";
    }

    /**
     * Returns the component.
     *
     * @throws ProblemException if the host has stopped its bundle
     */
    C get();

    /** Asks to be told, from any thread, if the host stops the bundle while this lease lasts. It must not block. */
    void onRevoked(Consumer<Problem> listener);

    /** Ends the lease. It may close the component, and so may block. Repeating it does nothing. */
    @Override
    void close();
}
