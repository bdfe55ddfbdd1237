package io.orrery.head.events;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.base.RawText;
import io.orrery.head.job.Milestone;
import io.orrery.head.output.JobFiles;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.Reasons;
import io.orrery.support.VariableNames;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/** How long each phase of a job took, by the head's clock. It is marked on the event loop, and reported after that. */
public final class Timeline {
    private static final Variable<Boolean> TIMING =
            Variable.flag("orte_timing", "Report how long each phase of the job took, on standard output");
    private static final Variable<Boolean> DETAILS = Variable.flag(
            "orte_timing_details", "Report the phases of each node too. It turns orte_timing on, unless that is set");
    private static final Variable<String> FILE = Variable.string(
            VariableNames.ORTE_TIMING_FILE,
            "Report them in this file. If its name ends in .json, it is a trace that Perfetto opens");
    public static final List<Variable<?>> VARIABLES = List.of(TIMING, DETAILS, FILE);
    private static final String WHOLE_JOB = "job";

    /**
     * In microseconds since the job was submitted.
     *
     * @param track 0 for the whole job, and the nodes from 1
     */
    private record Span(String phase, int track, long start, long length) {}

    private final Settings settings;
    public final boolean enabled;
    private final boolean detailed;
    private final long began;
    private final List<Span> spans = new ArrayList<>();
    private final List<String> tracks = new ArrayList<>(List.of(WHOLE_JOB));
    private long[] lastMarks = new long[1];

    public Timeline(Settings settings, long began) {
        this(settings, began, !settings.get(FILE).isEmpty() || settings.get(settings.isSet(TIMING) ? TIMING : DETAILS));
    }

    private Timeline(Settings settings, long began, boolean enabled) {
        this.settings = settings;
        this.began = began;
        this.enabled = enabled;
        detailed = enabled && settings.get(DETAILS);
    }

    public static Timeline off(Settings settings) {
        return new Timeline(settings, 0, false);
    }

    /** From now on the nodes have phases of their own. */
    public void addNodes(List<String> nodes) {
        if (detailed) {
            tracks.addAll(nodes);
            lastMarks =
                    LongStream.generate(() -> lastMarks[0]).limit(tracks.size()).toArray();
        }
    }

    /** Ends a phase of the whole job. */
    public void mark(String phase) {
        if (enabled) {
            end(phase, 0);
        }
    }

    public void mark(Milestone milestone) {
        if (enabled) {
            end(phaseBefore(milestone), 0);
        }
    }

    public void mark(Milestone milestone, int node) {
        if (detailed) {
            end(phaseBefore(milestone), node + 1);
        }
    }

    private static String phaseBefore(Milestone milestone) {
        return switch (milestone) {
            case PREPARED -> "prepare";
            case STARTED -> "start ranks";
            case DRAINED -> "run";
            case FINISHED -> "clean up";
        };
    }

    private void end(String phase, int track) {
        long now = (System.nanoTime() - began) / 1000;
        spans.add(new Span(phase, track, lastMarks[track], now - lastMarks[track]));
        lastMarks[track] = now;
    }

    /** Writes the file, which may block; or returns the text for standard output. */
    public String report(int job, JobFiles files) {
        String name = settings.get(FILE);
        if (name.isEmpty()) {
            return text(job);
        }
        try (OutputStream out = files.create(files.resolve(name))) {
            if (name.toLowerCase(Locale.ROOT).endsWith(".json")) {
                writeTrace(job, out);
            } else {
                out.write(RawText.encode(text(job)));
            }
        } catch (IOException e) {
            settings.warn("cannot write " + name + ": " + Reasons.of(e) + "\n"
                    + text(job).stripTrailing());
        }
        return "";
    }

    private String text(int job) {
        var text = new StringBuilder("Timing of job " + job + ", in ms\n");
        spans.stream()
                .sorted(Comparator.comparingInt(Span::track))
                .forEach(span -> text.append(String.format(
                        Locale.ROOT,
                        "  %-12s %-16s %10.3f\n",
                        tracks.get(span.track()),
                        span.phase(),
                        span.length() / 1e3)));
        return text + String.format(Locale.ROOT, "  %-12s %-16s %10.3f\n", WHOLE_JOB, "total", lastMarks[0] / 1e3);
    }

    /** In the Trace Event Format, with a thread for each track. */
    private void writeTrace(int job, OutputStream out) throws IOException {
        try (JsonGenerator json = new JsonFactory().createGenerator(out)) {
            json.writeStartObject();
            json.writeArrayFieldStart("traceEvents");
            for (int track = 0; track < tracks.size(); track++) {
                startEvent(json, "M", "thread_name", job, track);
                json.writeObjectFieldStart("args");
                json.writeStringField("name", tracks.get(track));
                json.writeEndObject();
                json.writeEndObject();
            }
            for (Span span : spans) {
                startEvent(json, "X", span.phase(), job, span.track());
                json.writeNumberField("ts", span.start());
                json.writeNumberField("dur", span.length());
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeEndObject();
        }
    }

    private static void startEvent(JsonGenerator json, String type, String name, int job, int track)
            throws IOException {
        json.writeStartObject();
        json.writeStringField("ph", type);
        json.writeStringField("name", name);
        json.writeNumberField("pid", job);
        json.writeNumberField("tid", track + 1);
    }
}
