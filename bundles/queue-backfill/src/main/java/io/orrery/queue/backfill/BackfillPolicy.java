package io.orrery.queue.backfill;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.queue.Line;
import io.orrery.queue.QueuePolicy;
import java.time.Duration;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** As {@code fifo}, and starts a later job in idle slots if that cannot delay the first one that waits. */
@Component
@McaComponent(
        framework = "queue",
        component = "backfill",
        priority = BackfillPolicy.PRIORITY,
        variables = {"queue_backfill_patience", "queue_backfill_depth"})
public final class BackfillPolicy implements QueuePolicy {
    /** Below {@code fifo}, since scripts may count on the order. */
    static final int PRIORITY = 10;

    private static final Variable<Integer> PATIENCE = Variable.of(
                    "queue_backfill_patience",
                    ValueType.intBetween(0, Integer.MAX_VALUE),
                    300,
                    "For how many seconds the first waiting job may be overtaken where time limits are unknown")
            .with(Variable.Flag.PER_DVM);

    private static final Variable<Integer> DEPTH = Variable.of(
                    "queue_backfill_depth",
                    ValueType.intBetween(1, 1_000_000),
                    100,
                    "How many different shapes of waiting jobs are considered for idle slots")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public List<Variable<?>> variables() {
        return List.of(PATIENCE, DEPTH);
    }

    @Override
    public Line open(Settings settings) {
        return new BackfillLine(Duration.ofSeconds(settings.get(PATIENCE)), settings.get(DEPTH));
    }
}
