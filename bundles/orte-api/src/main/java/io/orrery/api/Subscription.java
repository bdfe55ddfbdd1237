package io.orrery.api;

import org.osgi.annotation.versioning.ProviderType;

/** A listener's registration for events. */
@ProviderType
public interface Subscription extends AutoCloseable {
    /** Removes the listener, and lets go of it. A call that has begun may still finish. Repeating it does nothing. */
    @Override
    void close();
}
