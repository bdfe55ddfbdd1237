package io.orrery.pmix;

import io.orrery.base.ProblemException;
import io.orrery.mca.Framework;
import io.orrery.mca.Selectable;
import io.orrery.mca.Settings;
import org.osgi.annotation.versioning.ConsumerType;

/** The client of one kind of launcher. */
@ConsumerType
public interface Pmix extends Selectable {
    Framework<Pmix> FRAMEWORK =
            new Framework<>("pmix", Pmix.class, Framework.Selects.ONE, "How do I reach whoever launched me?");

    /**
     * Joins the job.
     *
     * @throws ProblemException if that fails; no other component is tried
     */
    Connection connect(Settings settings);
}
