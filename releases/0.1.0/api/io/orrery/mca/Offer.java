package io.orrery.mca;

public sealed interface Offer permits Offer.Accept, Offer.Decline {
    public record Accept(int priority) implements Offer {}
    public record Decline(String reason) implements Offer {}
}
