package io.orrery.rank;

import io.orrery.base.ProblemException;
import java.util.Map;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** The service by which this process joins its job. A plain program uses {@code io.orrery.launcher.Standalone}. */
@ProviderType
public interface Ranks {
    /**
     * Joins the job, through the pmix component that suits the launcher. Calls are counted: they share one rank, which
     * leaves the job when the last is closed.
     *
     * @throws ProblemException if no component can reach the launcher
     */
    default Rank join() {
        return join(
                Map.of(),
                System.getenv(),
                warning -> System.getLogger("io.orrery").log(System.Logger.Level.WARNING, warning));
    }

    /**
     * As {@link #join()}.
     *
     * @param parameters MCA variables by name
     */
    Rank join(Map<String, String> parameters, Map<String, String> environment, Consumer<String> warnings);
}
