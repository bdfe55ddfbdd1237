package io.orrery.queue;

import io.orrery.mca.Framework;
import io.orrery.mca.Selectable;
import io.orrery.mca.Settings;
import org.osgi.annotation.versioning.ConsumerType;

/** Decides which of a virtual machine's waiting jobs start. */
@ConsumerType
public interface QueuePolicy extends Selectable {
    Framework<QueuePolicy> FRAMEWORK =
            new Framework<>("queue", QueuePolicy.class, Framework.Selects.ONE, "Which waiting job starts next?");

    /** Returns an empty line for one virtual machine. */
    Line open(Settings settings);
}
