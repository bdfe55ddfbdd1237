package io.orrery.api;

import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The immutable description of a job: one or more programs that form one world of ranks. */
public final class JobSpec {
    /** As the rank that gets the input: every rank. */
    public static final int ALL_RANKS = -1;

    private final List<Program> programs;
    private final Map<String, String> parameters;
    private final Map<String, String> environment;
    private final Path directory;
    private final Optional<InputStream> input;
    private final int inputRank;
    private final Output output;
    private final Optional<Duration> timeout;
    private final Consumer<JobEvent> listener;

    private JobSpec(Builder builder) {
        programs = List.copyOf(builder.programs);
        parameters = builder.parameters;
        environment = builder.environment;
        directory = builder.directory.toAbsolutePath();
        input = builder.input;
        inputRank = builder.inputRank;
        output = builder.output;
        timeout = builder.timeout;
        listener = builder.listener;
    }

    /** Starts from this process's environment and directory, with no input and with the output discarded. */
    public static Builder builder() {
        return new Builder();
    }

    public List<Program> programs() {
        return programs;
    }

    public Map<String, String> parameters() {
        return parameters;
    }

    public Map<String, String> environment() {
        return environment;
    }

    public Path directory() {
        return directory;
    }

    public Optional<InputStream> input() {
        return input;
    }

    public int inputRank() {
        return inputRank;
    }

    public Output output() {
        return output;
    }

    public Optional<Duration> timeout() {
        return timeout;
    }

    public Consumer<JobEvent> listener() {
        return listener;
    }

    /** Collects the parts of a job. */
    public static final class Builder {
        private final List<Program> programs = new ArrayList<>();
        private Map<String, String> parameters = Map.of();
        private Map<String, String> environment = System.getenv();
        private Path directory = Path.of("");
        private Optional<InputStream> input = Optional.empty();
        private int inputRank;
        private Output output = new Output.Raw((rank, channel, bytes) -> {});
        private Optional<Duration> timeout = Optional.empty();
        private Consumer<JobEvent> listener = event -> {};

        private Builder() {}

        /** Adds a program. Ranks are numbered through the programs in order. */
        public Builder program(Program program) {
            programs.add(program);
            return this;
        }

        /** Sets an MCA variable, as {@code --mca} does. */
        public Builder parameter(String name, String value) {
            parameters = Program.plus(parameters, name, value);
            return this;
        }

        /** Replaces the environment, which the ranks get and in which Orrery seeks its own variables. */
        public Builder environment(Map<String, String> variables) {
            environment = Collections.unmodifiableMap(new LinkedHashMap<>(variables));
            return this;
        }

        public Builder directory(Path path) {
            directory = path;
            return this;
        }

        /**
         * Feeds a stream to one rank's standard input, or to {@link #ALL_RANKS}. The others read end of file. The
         * stream is closed when the job ends.
         */
        public Builder input(InputStream stream, int rank) {
            if (rank < ALL_RANKS) {
                throw new IllegalArgumentException(rank + " is not a rank");
            }
            input = Optional.of(stream);
            inputRank = rank;
            return this;
        }

        public Builder output(Output destination) {
            output = destination;
            return this;
        }

        /** Ends the job with status 110 if it runs longer than this. */
        public Builder timeout(Duration limit) {
            if (limit.isNegative() || limit.isZero()) {
                throw new IllegalArgumentException("a time limit must be positive, got " + limit);
            }
            timeout = Optional.of(limit);
            return this;
        }

        /** Receives the job's events, one at a time and in order. If it blocks or throws, the job is not harmed. */
        public Builder listener(Consumer<JobEvent> receiver) {
            listener = receiver;
            return this;
        }

        public JobSpec build() {
            if (programs.isEmpty()) {
                throw new IllegalStateException("a job needs a program");
            }
            return new JobSpec(this);
        }
    }
}
