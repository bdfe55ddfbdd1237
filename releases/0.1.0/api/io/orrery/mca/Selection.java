package io.orrery.mca;

public record Selection<C extends Selectable>(java.util.List<Lease<C>> winners, java.util.List<Selection.Answer> answers) implements AutoCloseable {
    public record Answer(String component, Offer offer) {}
    public String declines() { throw null; }
    public void close() { throw null; }
}
