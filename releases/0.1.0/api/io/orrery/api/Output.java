package io.orrery.api;

public sealed interface Output permits Output.PerRank, Output.Raw, Output.Merged {
    public enum Channel {
        STDOUT, STDERR;
    }
    @FunctionalInterface
    @org.osgi.annotation.versioning.ConsumerType
    public static interface Sink {
        public void write(int rank, Output.Channel channel, byte[] bytes) throws java.io.IOException;
    }
    @FunctionalInterface
    @org.osgi.annotation.versioning.ConsumerType
    public static interface Streams {
        public java.io.OutputStream open(int rank, Output.Channel channel) throws java.io.IOException;
    }
    public record PerRank(Output.Streams streams) implements Output {}
    public record Raw(Output.Sink sink) implements Output {}
    public record Merged(java.io.OutputStream out, java.io.OutputStream err, boolean terminal) implements Output {}
    public static Output discarded() { throw null; }
}
