package io.orrery.mca;

import io.orrery.base.ProblemException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** An immutable snapshot of all variables, and of the surroundings, of one job or one virtual machine. */
@ProviderType
public interface Settings {
    /**
     * Returns the value from the strongest source.
     *
     * @throws ProblemException if that value is invalid
     */
    <T> T get(Variable<T> variable);

    /** Returns where the value came from. */
    Origin origin(Variable<?> variable);

    /** Returns whether any source gave a value. */
    default boolean isSet(Variable<?> variable) {
        return origin(variable).source() != Origin.Source.DEFAULT;
    }

    /**
     * Returns a snapshot that differs in one value.
     *
     * @throws ProblemException if the variable is not settable, or the override file fixes it
     */
    <T> Settings with(Variable<T> variable, T value);

    /** Returns the environment of whoever asked for the job. */
    Map<String, String> environment();

    /** Returns their working directory. */
    Path directory();

    /** Returns the directory of the Orrery distribution, unless another host has assembled the bundles. */
    Optional<Path> installation();

    /** Returns what these settings add to each rank's environment, such as {@code OMPI_MCA_btl}. */
    Map<String, String> exports();

    /** Returns the strongest value of each name, in a form that only {@link Selector#restore} reads. */
    Map<String, String> assignments();

    /** Tells the user something that does not stop the job. A repeat is dropped. */
    void warn(String message);
}
