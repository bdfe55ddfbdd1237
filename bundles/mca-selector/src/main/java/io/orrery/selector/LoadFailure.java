package io.orrery.selector;

import io.orrery.support.Reasons;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;
import org.osgi.service.component.runtime.dto.ComponentDescriptionDTO;

/** A component cannot be loaded. The message says why, in one line. */
final class LoadFailure extends Exception {
    private static final long serialVersionUID = 1;

    LoadFailure(String reason) {
        super(reason);
    }

    static LoadFailure of(Throwable error) {
        Throwable root = error;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        String reason = root instanceof BundleException ? String.valueOf(root.getMessage()) : Reasons.of(root);
        Matcher missing = Pattern.compile("missing requirement \\[.*?\\] (.*?)(?: \\[caused by| Unresolved|$)")
                .matcher(reason);
        return new LoadFailure(missing.find() ? "nothing here provides " + missing.group(1) : reason);
    }

    /** Asks Declarative Services why a bundle's component did not activate. */
    static LoadFailure ofActivation(Bundle bundle, BundleContext context) {
        ServiceReference<ServiceComponentRuntime> reference =
                context.getServiceReference(ServiceComponentRuntime.class);
        ServiceComponentRuntime runtime = reference == null ? null : context.getService(reference);
        if (runtime != null) {
            try {
                for (ComponentDescriptionDTO description : runtime.getComponentDescriptionDTOs(bundle)) {
                    for (ComponentConfigurationDTO state : runtime.getComponentConfigurationDTOs(description)) {
                        if (state.failure != null) {
                            return new LoadFailure("it failed to activate: " + rootOf(state.failure));
                        }
                    }
                }
            } finally {
                context.ungetService(reference);
            }
        }
        return new LoadFailure("it failed to activate");
    }

    private static String rootOf(String stackTrace) {
        String causedBy = "Caused by: ";
        int last = stackTrace.lastIndexOf(causedBy);
        return stackTrace
                .substring(last < 0 ? 0 : last + causedBy.length())
                .lines()
                .findFirst()
                .orElse("");
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
