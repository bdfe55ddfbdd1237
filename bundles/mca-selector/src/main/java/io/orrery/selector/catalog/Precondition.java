package io.orrery.selector.catalog;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a component's manifest says must hold before it is worth loading. The lists are those of {@link McaComponent}. */
public record Precondition(List<String> whenSet, List<String> whenInstalled) {
    private static final String SYSTEM_LIBRARIES =
            "/usr/lib64:/usr/lib:/usr/local/lib:/usr/lib/x86_64-linux-gnu:/usr/lib/aarch64-linux-gnu";

    /**
     * Returns why the component is of no use here, if it is not.
     *
     * @param prefix its framework and its name, as they start its variables
     */
    public Optional<String> obstacle(String prefix, Settings settings) {
        if (!whenSet.isEmpty() && !isAnySet(settings.environment())) {
            return Optional.of("it serves only where " + String.join(" or ", whenSet) + " is set");
        }
        if (whenInstalled.isEmpty()) {
            return Optional.empty();
        }
        Variable<Boolean> enable = Variable.flag(prefix + "_enable", "");
        if (settings.isSet(enable)) {
            return settings.get(enable) ? Optional.empty() : Optional.of(enable + " is false");
        }
        return isAnyInstalled(settings.environment())
                ? Optional.empty()
                : Optional.of(whenInstalled.get(0) + " is not installed; " + enable + "=1 serves it all the same");
    }

    private boolean isAnySet(Map<String, String> environment) {
        for (String variable : whenSet) {
            if (!environment.getOrDefault(variable, "").isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Every job pays for this. {@link File} makes no exception for a file that is missing. */
    private boolean isAnyInstalled(Map<String, String> environment) {
        String[] directories = (environment.getOrDefault("LD_LIBRARY_PATH", "") + ":" + SYSTEM_LIBRARIES).split(":");
        for (String name : whenInstalled) {
            for (String directory : name.startsWith("/") ? new String[] {"/"} : directories) {
                if (!directory.isEmpty() && new File(directory, name).exists()) {
                    return true;
                }
            }
        }
        return false;
    }
}
