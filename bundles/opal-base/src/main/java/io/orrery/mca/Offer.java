package io.orrery.mca;

/** A component's answer to a query. */
public sealed interface Offer {
    /** The component can serve. The highest priority wins; zero and negative ones can. */
    record Accept(int priority) implements Offer {}

    /** The component cannot serve, for a reason that a user can act on. */
    record Decline(String reason) implements Offer {}
}
