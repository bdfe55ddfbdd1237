package io.orrery.mca;

import java.util.List;
import java.util.StringJoiner;

/**
 * The outcome of a selection. Closing it ends all its leases.
 *
 * @param winners by descending priority, and by name on a tie
 * @param answers one for each installed component, by name
 */
public record Selection<C extends Selectable>(List<Lease<C>> winners, List<Answer> answers) implements AutoCloseable {
    /** What one component said; or a {@link Offer.Decline} that says why it was not asked. */
    public record Answer(String component, Offer offer) {}

    /** Returns each component that declined and its reason, one to a line. */
    public String declines() {
        var text = new StringJoiner("\n").setEmptyValue("no component is installed");
        for (Answer answer : answers) {
            if (answer.offer() instanceof Offer.Decline decline) {
                text.add(answer.component() + ": " + decline.reason());
            }
        }
        return text.toString();
    }

    @Override
    public void close() {
        for (Lease<C> lease : winners) {
            lease.close();
        }
    }
}
