package io.orrery.api;

import static java.util.Objects.requireNonNull;

import io.orrery.support.ResourceLimits;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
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
    private final OptionalInt umask;
    private final Map<String, Long> limits;

    private JobSpec(Builder builder) {
        umask = builder.umask;
        limits = Map.copyOf(builder.limits);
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

    /** Returns a job of one program, with all else as {@link #builder} has it. */
    public static JobSpec of(Program program) {
        return builder().program(program).build();
    }

    public OptionalInt umask() {
        return umask;
    }

    public Map<String, Long> limits() {
        return limits;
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
        private Output output = Output.discarded();
        private OptionalInt umask = OptionalInt.empty();
        private final Map<String, Long> limits = new HashMap<>();
        private Optional<Duration> timeout = Optional.empty();
        private Consumer<JobEvent> listener = event -> {};

        private Builder() {}

        /** Adds a program. Ranks are numbered through the programs in order. */
        public Builder program(Program program) {
            programs.add(requireNonNull(program, "program"));
            return this;
        }

        /** Sets an MCA variable, as {@code --mca} does. */
        public Builder parameter(String name, String value) {
            parameters = Program.plus(parameters, name, value);
            return this;
        }

        /** Sets the variables that the placement stands for. */
        public Builder placement(PlacementSpec placement) {
            placement.parameters().forEach(this::parameter);
            return this;
        }

        /** Replaces the environment, which the ranks get and in which Orrery seeks its own variables. */
        public Builder environment(Map<String, String> variables) {
            var copy = new LinkedHashMap<>(variables);
            for (Map.Entry<String, String> entry : copy.entrySet()) {
                requireNonNull(entry.getValue(), requireNonNull(entry.getKey(), "a variable's name"));
            }
            environment = Collections.unmodifiableMap(copy);
            return this;
        }

        /** Sets the ranks' umask. By default it is the virtual machine's. */
        public Builder umask(int mask) {
            umask = OptionalInt.of(Objects.checkIndex(mask, 01000));
            return this;
        }

        /**
         * Sets one of the ranks' soft limits, as far as the daemon's hard limit allows. By default they are the virtual
         * machine's.
         *
         * @param resource as prlimit names it, such as {@code stack} or {@code core}
         * @param value in prlimit's unit, or -1 for no limit
         */
        public Builder limit(String resource, long value) {
            if (!ResourceLimits.NAMES.contains(resource)) {
                throw new IllegalArgumentException("'" + resource + "' is not one of " + ResourceLimits.NAMES);
            }
            if (value < ResourceLimits.UNLIMITED) {
                throw new IllegalArgumentException(
                        "the limit on " + resource + " cannot be " + value + "; -1 means no limit");
            }
            limits.put(resource, value);
            return this;
        }

        /** Sets where the ranks start, and where the names of the job's files start from. */
        public Builder directory(Path path) {
            directory = requireNonNull(path, "path");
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
            input = Optional.of(requireNonNull(stream, "stream"));
            inputRank = rank;
            return this;
        }

        /** Sets where the ranks' output goes. */
        public Builder output(Output destination) {
            output = requireNonNull(destination, "destination");
            return this;
        }

        /** Ends the job with status 110 if it runs longer than this. Time in the queue does not count. A limit of a century or more, such as that of
         * {@link java.time.temporal.ChronoUnit#FOREVER}, is never reached. */
        public Builder timeout(Duration limit) {
            if (limit.isNegative() || limit.isZero()) {
                throw new IllegalArgumentException("a time limit must be positive, got " + limit);
            }
            timeout = Optional.of(limit);
            return this;
        }

        /** Receives the job's events, one at a time and in order. If it blocks or throws, the job is not harmed. */
        public Builder listener(Consumer<JobEvent> receiver) {
            listener = requireNonNull(receiver, "receiver");
            return this;
        }

        /** Returns the job. The builder can go on to make others. */
        public JobSpec build() {
            if (programs.isEmpty()) {
                throw new IllegalStateException("a job needs a program");
            }
            return new JobSpec(this);
        }
    }
}
