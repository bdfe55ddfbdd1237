package io.orrery.queue.fifo;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.queue.Line;
import io.orrery.queue.QueuePolicy;
import org.osgi.service.component.annotations.Component;

/** Starts jobs by priority, and then in order. Nothing overtakes. */
@Component
@McaComponent(framework = "queue", component = "fifo", priority = FifoPolicy.PRIORITY)
public final class FifoPolicy implements QueuePolicy {
    static final int PRIORITY = 20;

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public Line open(Settings settings) {
        return Line.inOrder();
    }
}
