package io.orrery.command;

import io.orrery.base.ProblemException;
import io.orrery.support.BuiltInComponents;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;

/** The bundle of the resident DVM. It is started by its first user, so that {@code orrery run} does without it. */
public final class DvmBundle {
    private static final String NAME = "orte-dvm";

    private DvmBundle() {}

    /** @throws ProblemException if the bundle is missing, or cannot start */
    public static <T> T service(BundleContext context, Class<T> type) {
        ServiceReference<BuiltInComponents> launcher = context.getServiceReference(BuiltInComponents.class);
        if (launcher != null) {
            context.getService(launcher).install(NAME);
        }
        try {
            for (Bundle bundle : context.getBundles()) {
                if (("io.orrery." + NAME).equals(bundle.getSymbolicName())) {
                    bundle.start(Bundle.START_TRANSIENT);
                }
            }
        } catch (BundleException e) {
            throw incomplete(String.valueOf(e.getMessage()));
        }
        ServiceReference<T> service = context.getServiceReference(type);
        if (service == null) {
            throw incomplete("the bundle " + NAME + " is missing");
        }
        return context.getService(service);
    }

    private static ProblemException incomplete(String cause) {
        return new ProblemException(
                "the installation is incomplete",
                cause,
                "unpack or build Orrery again, or install all its bundles in the host");
    }
}
