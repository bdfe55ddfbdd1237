package io.orrery.dvm.report;

import io.orrery.api.ArrayStatus;
import io.orrery.api.Dvm;
import io.orrery.api.DvmEvent;
import io.orrery.api.EndReason;
import io.orrery.api.Job;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.base.Problem;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import javax.xml.stream.XMLStreamException;

/**
 * A report on a DVM's jobs. It reads the events once, and keeps only their sums. Events can be lost, when a DVM is killed
 * or its history is full, so it then asks the jobs themselves for the ends that it has not seen.
 */
public final class HtmlReport {
    /** What the events have said of a job that has not ended. */
    private static final class OpenJob {
        final String title;
        final OptionalInt tasks;
        final Set<Integer> failedTasks = new HashSet<>();
        int succeededTasks;

        OpenJob(String name, String command, OptionalInt tasks) {
            title = Formats.cut(name.isEmpty() ? command : name, Summary.MAX_TITLE_CHARACTERS);
            this.tasks = tasks;
        }
    }

    private final Dvm dvm;
    private final Summary summary;
    private final SortedMap<Integer, OpenJob> open = new TreeMap<>();
    private final BitSet ended = new BitSet();
    private final Instant made;

    /** This blocks for as long as the events take to read. */
    public HtmlReport(Dvm dvm, Clock clock) {
        this.dvm = dvm;
        summary = new Summary(dvm.nodes());
        dvm.events(0, this::onEvent);
        for (JobStatus job : dvm.jobs()) {
            if (!ended.get(job.id())) {
                openJob(job.id());
            }
        }
        open.forEach(this::catchUp);
        made = clock.instant();
        summary.finish(made);
    }

    private void onEvent(DvmEvent event) {
        DvmEvent.Kind kind = event.kind();
        if (summary.begin().isEmpty() && event.sequence() > 1) {
            summary.onEarlierEventsLost();
        }
        if (kind == DvmEvent.Kind.RESUMED) {
            summary.onResumed(event.time());
            return;
        }
        summary.advanceTo(event.time());
        switch (kind) {
            case SUBMITTED -> open.put(event.job(), new OpenJob(event.name(), event.command(), event.tasks()));
            case STARTED -> summary.onStarted(idOf(event.job(), event.task()), titleOf(event), sharesOf(event));
            case RETRYING -> summary.onRetrying(endingOf(event));
            case ENDED -> onEnded(event);
            default -> {}
        }
    }

    private void onEnded(DvmEvent event) {
        OpenJob job = openJob(event.job());
        OptionalInt task = event.task();
        if (task.isEmpty() && job.tasks.isPresent()) {
            catchUp(event.job(), job);
        } else {
            summary.onEnded(endingOf(event));
        }
        if (task.isEmpty()) {
            open.remove(event.job());
            ended.set(event.job());
        } else if (reasonOf(event) == EndReason.SUCCEEDED) {
            job.succeededTasks++;
        } else {
            job.failedTasks.add(task.getAsInt());
        }
    }

    /** Only a job's first event has its name, so without that the job is asked. */
    private OpenJob openJob(int id) {
        return open.computeIfAbsent(
                id,
                unseen -> dvm.attach(id)
                        .map(job -> new OpenJob(
                                job.spec().map(JobSpec::name).orElse(""),
                                job.status().command(),
                                job.tasks().stream().mapToInt(ArrayStatus::size).findAny()))
                        .orElseGet(() -> new OpenJob("", "", OptionalInt.empty())));
    }

    /** Asks the job for what its events have not told: events may be lost, and tasks that never start have none. */
    private void catchUp(int id, OpenJob seen) {
        Optional<Job> found = dvm.attach(id);
        if (found.isEmpty()) {
            // Only a job that has succeeded leaves the history.
            summary.onSucceededUnseen(seen.tasks.orElse(1) - seen.succeededTasks);
            return;
        }
        Job job = found.get();
        Optional<EndReason> reason = job.reason();
        Optional<ArrayStatus> tasks = job.tasks();
        if (tasks.isPresent()) {
            catchUp(id, seen, tasks.get(), reason);
        } else if (reason.isPresent()) {
            summary.onEnded(unseenEnding(
                    id,
                    OptionalInt.empty(),
                    seen,
                    reason.get(),
                    job.status().result().flatMap(JobResult::failure)));
        } else if (!summary.isRunning(idOf(id, OptionalInt.empty()))) {
            summary.onWaiting(1);
        }
    }

    private void catchUp(int id, OpenJob seen, ArrayStatus tasks, Optional<EndReason> reason) {
        for (ArrayStatus.Failure failure : tasks.failures()) {
            if (!seen.failedTasks.contains(failure.index())) {
                summary.onEnded(
                        unseenEnding(id, OptionalInt.of(failure.index()), seen, failure.reason(), failure.problem()));
            }
        }
        summary.onSucceededUnseen(tasks.succeeded() - seen.succeededTasks);
        if (reason.isEmpty()) {
            summary.onWaiting(tasks.unstarted());
        } else if (tasks.unstarted() > 0) {
            summary.onDropped(idOf(id, OptionalInt.empty()), seen.title, reason.get(), tasks.unstarted());
        }
    }

    private static Summary.Ending unseenEnding(
            int id, OptionalInt task, OpenJob job, EndReason reason, Optional<Problem> problem) {
        return new Summary.Ending(idOf(id, task), job.title, reason, problem, Optional.empty());
    }

    private Summary.Ending endingOf(DvmEvent event) {
        return new Summary.Ending(
                idOf(event.job(), event.task()), titleOf(event), reasonOf(event), event.failure(), event.runTime());
    }

    private static String idOf(int job, OptionalInt task) {
        return job + (task.isPresent() ? "[" + task.getAsInt() + "]" : "");
    }

    private String titleOf(DvmEvent event) {
        return event.item().map(item -> item + ": ").orElse("") + openJob(event.job()).title;
    }

    private static EndReason reasonOf(DvmEvent event) {
        return event.reason().orElseThrow();
    }

    private static List<Summary.Share> sharesOf(DvmEvent event) {
        return event.shares().stream()
                .map(share -> new Summary.Share(share.host(), share.slots(), share.gpus()))
                .toList();
    }

    /** Writes it as one HTML page, and leaves the stream open. */
    public void writeHtml(OutputStream out) throws IOException {
        try {
            var markup = new Markup(new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8)));
            new Page(markup, summary).write(dvm.name(), made);
        } catch (XMLStreamException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        }
    }
}
