package io.orrery.dvm.commands;

import io.orrery.api.Job;
import io.orrery.api.JobStatus;
import io.orrery.cli.output.Json;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Answers {@code orrery ps} in the launcher of a {@link PlainRun}. The question is one byte. The answer is text that
 * ends in a newline, after which the launcher hangs up.
 */
public final class PlainRunServer {
    /** The question for the job's line in the list, which is answered in JSON. */
    static final int SUMMARY = 0x20;

    private static final int AS_JSON = 0x40;
    private static final List<JobView> VIEWS = List.of(JobView.values());

    private PlainRunServer() {}

    static int questionFor(JobView view, boolean json) {
        return VIEWS.indexOf(view) | (json ? AS_JSON : 0);
    }

    /** Reads one question, and writes its answer. This blocks. */
    public static void answer(Job job, int socket) throws IOException {
        try (var in = new DescriptorInput(socket);
                var out = new DescriptorOutput(socket)) {
            int question = in.read();
            int view = question & ~AS_JSON;
            if (question == SUMMARY) {
                writeSummary(job.status(), out);
            } else if (view >= 0 && view < VIEWS.size()) {
                // The view is made on the head's thread, which must not wait for a slow reader.
                var text = new ByteArrayOutputStream();
                VIEWS.get(view).show(job, question != view, text, Runnable::run).join();
                text.writeTo(out);
            }
        }
    }

    private static void writeSummary(JobStatus status, OutputStream out) {
        Json.write(out, json -> {
            json.writeStringField("state", JobFields.word(status.state()));
            json.writeNumberField("size", status.size());
            json.writeStringField("submitted", status.submitted().toString());
            json.writeStringField("time", JobList.timeOf(status));
            json.writeStringField("command", status.command());
        });
    }
}
