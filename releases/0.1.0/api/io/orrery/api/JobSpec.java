package io.orrery.api;

public final class JobSpec {
    private JobSpec() {}
    public static final class Builder {
        private Builder() {}
        public JobSpec.Builder program(Program program) { throw null; }
        public JobSpec.Builder parameter(String name, String value) { throw null; }
        public JobSpec.Builder environment(java.util.Map<String,String> variables) { throw null; }
        public JobSpec.Builder umask(int mask) { throw null; }
        public JobSpec.Builder limit(String resource, long value) { throw null; }
        public JobSpec.Builder directory(java.nio.file.Path path) { throw null; }
        public JobSpec.Builder input(java.io.InputStream stream, int rank) { throw null; }
        public JobSpec.Builder output(Output destination) { throw null; }
        public JobSpec.Builder timeout(java.time.Duration limit) { throw null; }
        public JobSpec.Builder listener(java.util.function.Consumer<JobEvent> receiver) { throw null; }
        public JobSpec build() { throw null; }
    }
    public static final int ALL_RANKS = -1;
    public static JobSpec.Builder builder() { throw null; }
    public static JobSpec of(Program program) { throw null; }
    public java.util.OptionalInt umask() { throw null; }
    public java.util.Map<String,Long> limits() { throw null; }
    public java.util.List<Program> programs() { throw null; }
    public java.util.Map<String,String> parameters() { throw null; }
    public java.util.Map<String,String> environment() { throw null; }
    public java.nio.file.Path directory() { throw null; }
    public java.util.Optional<java.io.InputStream> input() { throw null; }
    public int inputRank() { throw null; }
    public Output output() { throw null; }
    public java.util.Optional<java.time.Duration> timeout() { throw null; }
    public java.util.function.Consumer<JobEvent> listener() { throw null; }
}
