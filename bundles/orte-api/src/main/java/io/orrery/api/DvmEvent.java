package io.orrery.api;

import io.orrery.base.Problem;
import io.orrery.support.json.JsonObject;
import io.orrery.support.json.ProblemJson;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A step in the life of a virtual machine's jobs. It stands for one JSON object, to which later releases may add fields. */
public final class DvmEvent {
    /** What happened. Later releases may add kinds. */
    public enum Kind {
        /** It has the job's {@link #name}, {@link #command} and {@link #labels}, and for an array its {@link #tasks}. */
        SUBMITTED,
        HELD,
        RELEASED,
        /** A job or a task has left the queue, and holds its {@link #shares}. */
        STARTED,
        /** An attempt has failed, and another will follow. It has what {@link #ENDED} has. */
        RETRYING,
        /** A job or one of its tasks has ended, with a {@link #reason}, a {@link #status} and any {@link #failure}. An array ends after its tasks. */
        ENDED,
        /** The virtual machine has started from a journal. All that ran before has been cut off. */
        RESUMED
    }

    /** What a job or a task holds of one node. */
    public static final class Share {
        private final JsonObject json;

        private Share(JsonObject json) {
            this.json = json;
        }

        public String host() {
            return json.text("host");
        }

        public int ranks() {
            return json.integer("ranks");
        }

        public int slots() {
            return json.integer("slots");
        }

        public int gpus() {
            return json.integer("gpus", 0);
        }
    }

    private final String text;
    private final JsonObject json;

    private DvmEvent(String text) {
        this.text = text;
        json = JsonObject.parse(text);
    }

    /**
     * Reads what {@link #toJson} or {@code orrery events} has written.
     *
     * @throws IllegalArgumentException if it is not JSON
     */
    public static DvmEvent fromJson(String text) {
        return new DvmEvent(text.strip());
    }

    /** Returns it on one line. */
    public String toJson() {
        return text;
    }

    /** Rises from 1 with each event, and goes on when a journal is resumed. */
    public long sequence() {
        return json.number("sequence");
    }

    public Instant time() {
        return Instant.parse(json.text("time"));
    }

    public Kind kind() {
        return json.constant("event", Kind.class);
    }

    /** Returns the job's id; 0 for an event of the whole machine. */
    public int job() {
        return json.integer("job", 0);
    }

    /** Returns the index, if it happened to one task of an array. */
    public OptionalInt task() {
        return optional("task");
    }

    /** Counts the retries, from 0. */
    public int attempt() {
        return json.integer("attempt", 0);
    }

    public String name() {
        return json.text("name", "");
    }

    /** As {@link JobStatus#command}. */
    public String command() {
        return json.text("command", "");
    }

    public Map<String, String> labels() {
        return json.object("labels").toTexts();
    }

    /** Returns the size of an array that was submitted. */
    public OptionalInt tasks() {
        return optional("tasks");
    }

    /** Returns the item of a task that has failed. */
    public Optional<String> item() {
        return json.has("item") ? Optional.of(json.text("item")) : Optional.empty();
    }

    public List<Share> shares() {
        return json.objects("nodes").stream().map(Share::new).toList();
    }

    public Optional<EndReason> reason() {
        return json.has("reason") ? Optional.of(json.constant("reason", EndReason.class)) : Optional.empty();
    }

    public OptionalInt status() {
        return optional("status");
    }

    /** Returns for how long the run that has ended held its slots. It gives them back before its end is recorded. */
    public Optional<Duration> runTime() {
        return json.has("run_microseconds")
                ? Optional.of(Duration.of(json.number("run_microseconds"), ChronoUnit.MICROS))
                : Optional.empty();
    }

    public Optional<Problem> failure() {
        return ProblemJson.read(json, "failure");
    }

    private OptionalInt optional(String name) {
        return json.has(name) ? OptionalInt.of(json.integer(name)) : OptionalInt.empty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DvmEvent event && text.equals(event.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
