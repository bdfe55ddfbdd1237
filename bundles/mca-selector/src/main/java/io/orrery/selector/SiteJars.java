package io.orrery.selector;

import io.orrery.support.BuiltInComponents;
import java.io.InputStream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;

/** Installs a jar that is not Orrery's own, and so may import any part of the JDK. */
final class SiteJars {
    private SiteJars() {}

    static Bundle install(BundleContext context, String location, InputStream jar) throws BundleException {
        ServiceReference<BuiltInComponents> shelf = context.getServiceReference(BuiltInComponents.class);
        if (shelf != null) {
            context.getService(shelf).installJdk();
        }
        return context.installBundle(location, jar);
    }
}
