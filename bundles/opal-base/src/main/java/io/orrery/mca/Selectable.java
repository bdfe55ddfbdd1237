package io.orrery.mca;

import io.orrery.base.ProblemException;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** What every component does, whatever its framework. Activation opens a component, and deactivation closes it. */
@ConsumerType
public interface Selectable {
    /**
     * Says whether this component can serve under these settings. It must be cheap and have no side effects.
     *
     * @throws ProblemException if the situation is this component's to handle but is broken, so that no other
     *     component should be used in its place
     */
    Offer query(Settings settings);

    /** Returns the variables that steer this component. The selector adds its priority and version. */
    default List<Variable<?>> variables() {
        return List.of();
    }
}
