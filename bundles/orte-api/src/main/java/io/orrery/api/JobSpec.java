package io.orrery.api;

import static java.util.Objects.requireNonNull;

import io.orrery.base.RawText;
import io.orrery.support.ResourceLimits;
import io.orrery.support.json.JsonObject;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The immutable description of a job: one or more programs that form one world of ranks. Two are equal if all their parts are, but for the listener; streams are
 * equal only to themselves.
 */
public final class JobSpec {
    /** As the rank that gets the input: every rank. */
    public static final int ALL_RANKS = -1;

    static final Output DISCARDED = new Output.Raw((rank, channel, bytes) -> {});

    @SuppressWarnings("UnnecessaryLambda") // It is known by its identity.
    private static final Consumer<JobEvent> NO_LISTENER = event -> {};

    private static final int MAX_RETRIES = 1_000_000;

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

    private final String name;
    private final Map<String, String> labels;
    private final Optional<String> key;
    private final int priority;
    private final Set<Integer> after;
    private final Set<Integer> afterAny;
    private final Optional<TaskArray> array;
    private final int retries;
    private final boolean held;
    private final Optional<String> outputFile;

    private JobSpec(Builder builder) {
        name = builder.name;
        labels = builder.labels;
        key = builder.key;
        priority = builder.priority;
        after = inOrder(builder.after);
        afterAny = inOrder(builder.afterAny);
        array = builder.array;
        retries = builder.retries;
        held = builder.held;
        outputFile = builder.outputFile;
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

    private static Set<Integer> inOrder(Set<Integer> ids) {
        return ids.isEmpty() ? Set.of() : Collections.unmodifiableSet(new TreeSet<>(ids));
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

    /** Returns whether it was given a listener. Otherwise {@link #listener} does nothing. */
    public boolean hasListener() {
        return !listener.equals(NO_LISTENER);
    }

    /** Returns its name, which may be empty. */
    public String name() {
        return name;
    }

    public Map<String, String> labels() {
        return labels;
    }

    public Optional<String> key() {
        return key;
    }

    public int priority() {
        return priority;
    }

    public Set<Integer> after() {
        return after;
    }

    public Set<Integer> afterAny() {
        return afterAny;
    }

    public Optional<TaskArray> array() {
        return array;
    }

    public int retries() {
        return retries;
    }

    /** Returns whether it is submitted on hold. {@link Job#isHeld} says whether it still is. */
    public boolean isHeld() {
        return held;
    }

    /** Returns the pattern that {@link Builder#outputFile} was given. */
    public Optional<String> outputFile() {
        return outputFile;
    }

    /** Returns the file that the pattern names for a job with this id. It is empty without a pattern, or if that needs an index and none is given. */
    public Optional<Path> outputFileOf(int id, OptionalInt task) {
        String pattern = outputFile.orElse("");
        var file = new StringBuilder();
        for (int at = 0; at < pattern.length(); at++) {
            if (pattern.charAt(at) != '%') {
                file.append(pattern.charAt(at));
                continue;
            }
            char code = pattern.charAt(++at);
            if (code == 'a' && array.isPresent() && task.isEmpty()) {
                return Optional.empty();
            }
            file.append(
                    switch (code) {
                        case 'j' -> Integer.toString(id);
                        case 'a' -> Integer.toString(task.orElse(0));
                        case 'x' -> nameInFiles();
                        default -> "%";
                    });
        }
        return pattern.isEmpty() ? Optional.empty() : Optional.of(RawText.resolve(directory, file.toString()));
    }

    /** Returns the job's name, or else its program's, changed so that it cannot lead to another directory. */
    private String nameInFiles() {
        String program = programs.get(0).command().get(0);
        String text = name.isEmpty() ? program.substring(program.lastIndexOf('/') + 1) : name;
        return text.replaceAll("[/\\x00]|^\\.\\.?$", "_");
    }

    /**
     * Returns whether it needs no stream of its owner's: it has no input, and its output goes to a file or nowhere. Only such a job outlives the program that
     * has submitted it, and is run by a virtual machine that resumes a journal.
     */
    public boolean isDetached() {
        return input.isEmpty() && output.equals(DISCARDED);
    }

    /** Returns a builder that starts from this job. */
    public Builder toBuilder() {
        var builder = new Builder();
        builder.programs.addAll(programs);
        builder.parameters = parameters;
        builder.environment = environment;
        builder.directory = directory;
        builder.input = input;
        builder.inputRank = inputRank;
        builder.output = output;
        builder.umask = umask;
        builder.limits.putAll(limits);
        builder.timeout = timeout;
        builder.listener = listener;
        builder.name = name;
        builder.labels = labels;
        builder.key = key;
        builder.priority = priority;
        builder.after.addAll(after);
        builder.afterAny.addAll(afterAny);
        builder.array = array;
        builder.retries = retries;
        builder.held = held;
        builder.outputFile = outputFile;
        return builder;
    }

    /** Returns it without its streams and its listener: all that {@link #toJson} holds. */
    public JobSpec withoutStreams() {
        Builder builder = toBuilder().listener(NO_LISTENER);
        builder.input = Optional.empty();
        builder.inputRank = 0;
        builder.output = DISCARDED;
        return builder.build();
    }

    /** Returns it as one line of JSON, without its streams and its listener. Mind that this holds the whole environment. */
    public String toJson() {
        return SpecJson.write(this).toString();
    }

    /**
     * Reads what {@link #toJson} has written. Only {@code programs} is needed: all else is then as {@link #builder} has it.
     *
     * @throws IllegalArgumentException with what is wrong
     */
    public static JobSpec fromJson(String json) {
        return SpecJson.readJob(JsonObject.parse(json));
    }

    private List<Object> parts() {
        return List.of(
                programs,
                parameters,
                environment,
                directory,
                input,
                inputRank,
                output,
                timeout,
                umask,
                limits,
                name,
                labels,
                key,
                priority,
                after,
                afterAny,
                array,
                retries,
                held,
                outputFile);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JobSpec job && parts().equals(job.parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    /** Returns its programs and their arguments. */
    @Override
    public String toString() {
        var text = new StringJoiner(" : ");
        for (Program program : programs) {
            text.add(program.toString());
        }
        return text.toString();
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
        private Consumer<JobEvent> listener = NO_LISTENER;

        private String name = "";
        private Map<String, String> labels = Map.of();
        private Optional<String> key = Optional.empty();
        private int priority;
        private final Set<Integer> after = new HashSet<>();
        private final Set<Integer> afterAny = new HashSet<>();
        private Optional<TaskArray> array = Optional.empty();
        private int retries;
        private boolean held;
        private Optional<String> outputFile = Optional.empty();

        private Builder() {}

        /** Replaces the programs. */
        public Builder programs(List<Program> all) {
            List<Program> copy = List.copyOf(all);
            programs.clear();
            programs.addAll(copy);
            return this;
        }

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
            if (variables instanceof SharedEnvironment) {
                environment = variables;
                return this;
            }
            var copy = new LinkedHashMap<>(variables);
            for (Map.Entry<String, String> entry : copy.entrySet()) {
                requireNonNull(entry.getValue(), requireNonNull(entry.getKey(), "a variable's name"));
            }
            environment = new SharedEnvironment(copy);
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
            outputFile = Optional.empty();
            return this;
        }

        /**
         * Sends the ranks' output to a file instead, with the job's warnings and the report of its failure. The file is made at its first byte, and one that is
         * there already is first renamed to NAME.1, NAME.2 and so on.
         *
         * @param pattern the file's name, from the job's directory. {@code %j} is the job's id, {@code %a} a task's index, {@code %x} the job's name and
         *     {@code %%} a percent sign.
         */
        public Builder outputFile(String pattern) {
            if (pattern.isEmpty()
                    || pattern.indexOf('\0') >= 0
                    || pattern.replaceAll("%[jax%]", "").contains("%")) {
                throw new IllegalArgumentException(
                        "'" + pattern + "' is not a file's name in which each % is followed by j, a, x or %");
            }
            output = DISCARDED;
            outputFile = Optional.of(pattern);
            return this;
        }

        /** Names the job for people. Names need not differ. */
        public Builder name(String text) {
            name = requireNonNull(text, "text");
            return this;
        }

        /** Adds a label, by which jobs can be selected. */
        public Builder label(String label, String value) {
            labels = Program.plus(labels, label, value);
            return this;
        }

        /** Makes submitting safe to repeat: a later job with this key starts nothing, and stands for the first. */
        public Builder key(String text) {
            if (text.isEmpty()) {
                throw new IllegalArgumentException("a key cannot be empty");
            }
            key = Optional.of(text);
            return this;
        }

        /** A higher one starts sooner. It is 0 by default. */
        public Builder priority(int value) {
            priority = value;
            return this;
        }

        /** Makes it wait until that job has succeeded. If that fails, this one ends with {@link EndReason#DEPENDENCY}. */
        public Builder after(int job) {
            after.add(job);
            return this;
        }

        /** Makes it wait until that job has ended, however. */
        public Builder afterAny(int job) {
            afterAny.add(job);
            return this;
        }

        /** Runs the job once for each task. All have the job's id, and it ends after the last. They cannot have input. */
        public Builder array(TaskArray tasks) {
            array = Optional.of(tasks);
            return this;
        }

        /**
         * Runs the job, or a task, again whole if it fails, up to so many times. {@code ORRERY_ATTEMPT} counts from 0. Only the first attempt gets the input, and a
         * job that is cancelled is not run again.
         */
        public Builder retries(int count) {
            if (count < 0 || count > MAX_RETRIES) {
                throw new IllegalArgumentException("retries go from 0 to " + MAX_RETRIES + ", got " + count);
            }
            retries = count;
            return this;
        }

        /** Makes it wait for {@link Job#release}. */
        public Builder held(boolean onHold) {
            held = onHold;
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
            if (array.isPresent() && input.isPresent()) {
                throw new IllegalStateException("the tasks of an array cannot share an input");
            }
            return new JobSpec(this);
        }
    }
}
