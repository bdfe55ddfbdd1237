package io.orrery.mca;

import io.orrery.base.ProblemException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** The service that resolves variables and picks components. It is safe from any thread; calls may block. */
@ProviderType
public interface Selector {
    /**
     * Reads all sources of variables once, for one job or one virtual machine.
     *
     * @param given the values from the command line or its equivalent, by name
     * @param warnings receives each distinct warning once, from any thread
     * @throws ProblemException for an invalid value, a bad line or an unreadable file
     */
    Settings settings(
            Map<String, String> given, Map<String, String> environment, Path directory, Consumer<String> warnings);

    /** Returns settings from the {@link Settings#assignments} of another process. It reads no source of its own. */
    Settings restore(
            Map<String, String> assignments,
            Map<String, String> environment,
            Path directory,
            Consumer<String> warnings);

    /**
     * Queries the components that the selection list allows, and leases the winners, of which there may be none.
     *
     * @throws ProblemException if the selection list is invalid, or a component ends the selection
     */
    <C extends Selectable> Selection<C> select(Framework<C> framework, Settings settings);

    /** Returns the declared frameworks, by name. */
    List<Framework<?>> frameworks();

    /** Loads every component, whatever the selection lists say, and describes it and all variables. */
    Inventory inventory(Settings settings);

    /** Closes the components that are kept open between jobs. Those under a lease close when it ends. */
    void closeIdle();
}
