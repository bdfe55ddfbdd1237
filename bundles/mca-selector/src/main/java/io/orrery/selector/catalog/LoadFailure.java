package io.orrery.selector.catalog;

import io.orrery.mca.Settings;
import io.orrery.selector.variables.BaseVariables;
import io.orrery.support.Reasons;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;
import org.osgi.service.component.runtime.dto.ComponentDescriptionDTO;

/**
 * A component cannot be used. The message says why, in one line. If the component threw, the trace is in the log.
 */
public final class LoadFailure extends Exception {
    private static final long serialVersionUID = 1;

    /** Causes can form a circle. */
    private static final int MAX_CAUSES = 100;

    public LoadFailure(String reason) {
        super(reason);
    }

    /** A jar cannot be read or installed. */
    public static LoadFailure of(Throwable error) {
        Throwable root = rootOf(error);
        String reason = root instanceof BundleException ? String.valueOf(root.getMessage()) : describe(root);
        Matcher missing = Pattern.compile("missing requirement \\[.*?\\] (.*?)(?: \\[caused by| Unresolved|$)")
                .matcher(reason);
        return new LoadFailure(missing.find() ? "nothing here provides " + missing.group(1) : reason);
    }

    /** A bundle cannot be resolved, or its activator has thrown. */
    public static LoadFailure ofStart(String subject, Throwable error) {
        Throwable root = rootOf(error);
        return root instanceof BundleException ? of(error) : thrown(subject, "bundle's start", root);
    }

    /**
     * A component has thrown.
     *
     * @param subject what it is, with its version
     * @param call such as {@code query()}
     */
    public static LoadFailure thrown(String subject, String call, Throwable error) {
        var trace = new StringWriter();
        try {
            error.printStackTrace(new PrintWriter(trace));
        } catch (Throwable unprintable) {
            trace.append(error.getClass().getName());
        }
        return logged(subject, call, describe(error), trace.toString());
    }

    /** Declarative Services keeps what an activation throws to itself, so this asks it. */
    public static LoadFailure ofActivation(Candidate candidate, BundleContext context) {
        ServiceReference<ServiceComponentRuntime> reference =
                context.getServiceReference(ServiceComponentRuntime.class);
        ServiceComponentRuntime runtime = reference == null ? null : context.getService(reference);
        if (runtime != null) {
            try {
                for (ComponentDescriptionDTO description : runtime.getComponentDescriptionDTOs(candidate.bundle())) {
                    for (ComponentConfigurationDTO state : runtime.getComponentConfigurationDTOs(description)) {
                        if (state.failure != null) {
                            return logged(candidate.describe(), "activation", rootOf(state.failure), state.failure);
                        }
                    }
                }
            } finally {
                context.ungetService(reference);
            }
        }
        return new LoadFailure("its activation failed");
    }

    private static LoadFailure logged(String subject, String call, String error, String trace) {
        String failed = "its " + call + " failed: ";
        System.getLogger("io.orrery").log(System.Logger.Level.ERROR, subject + ": " + failed + trace);
        return new LoadFailure(failed + error);
    }

    /** The exception is the component's code as well, and may throw in turn. */
    private static String describe(Throwable error) {
        try {
            return Reasons.of(error).lines().findFirst().orElse("");
        } catch (Throwable unprintable) {
            return error.getClass().getName();
        }
    }

    private static Throwable rootOf(Throwable error) {
        Throwable root = error;
        for (int depth = 0; depth < MAX_CAUSES && root.getCause() != null; depth++) {
            root = root.getCause();
        }
        return root;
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

    public String reason() {
        return String.valueOf(getMessage());
    }

    /** Tells the user that a component or a jar is left out for this reason, unless they have asked for silence. */
    public void warnSkipped(String subject, Settings settings) {
        if (settings.get(BaseVariables.SHOW_LOAD_ERRORS)) {
            settings.warn("skipped " + subject + ": " + reason());
        }
    }
}
