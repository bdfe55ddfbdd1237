package io.orrery.dvm.report;

import io.orrery.api.Dvm;
import io.orrery.api.DvmEvent;
import io.orrery.api.EndReason;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import javax.xml.stream.XMLStreamException;

/** A report on a DVM's jobs. It reads the events once, and keeps only their sums. */
public final class HtmlReport {
    /** A job that has not ended. Only its first event has its name. */
    private static final class OpenJob {
        final String title;
        final boolean isArray;
        long tasksLeft;

        OpenJob(DvmEvent submitted) {
            title = Words.cut(
                    submitted.name().isEmpty() ? submitted.command() : submitted.name(), Campaign.MAX_TITLE_CHARACTERS);
            isArray = submitted.tasks().isPresent();
            tasksLeft = submitted.tasks().orElse(1);
        }
    }

    private final String dvmName;
    private final Campaign campaign;
    private final Map<Integer, OpenJob> open = new HashMap<>();
    private final Instant made;

    /** This blocks for as long as the events take to read. */
    public HtmlReport(Dvm dvm, Clock clock) {
        dvmName = dvm.name();
        campaign = new Campaign(dvm.nodes());
        dvm.events(0, this::onEvent);
        made = clock.instant();
        campaign.finish(made);
    }

    private void onEvent(DvmEvent event) {
        DvmEvent.Kind kind = event.kind();
        if (kind == DvmEvent.Kind.RESUMED) {
            campaign.onResumed(event.time());
            return;
        }
        campaign.advanceTo(event.time());
        switch (kind) {
            case SUBMITTED -> open.put(event.job(), new OpenJob(event));
            case STARTED -> campaign.onStarted(idOf(event), titleOf(event), sharesOf(event));
            case RETRYING -> campaign.onRetrying(idOf(event), titleOf(event), reasonOf(event), event.failure());
            case ENDED -> onEnded(event);
            default -> {}
        }
    }

    private void onEnded(DvmEvent event) {
        OpenJob job = open.get(event.job());
        if (job == null || !job.isArray || event.task().isPresent()) {
            campaign.onEnded(idOf(event), titleOf(event), reasonOf(event), event.failure());
        } else if (job.tasksLeft > 0) {
            // Tasks that never start have no events. The array's reason may be that of an earlier task.
            EndReason reason = reasonOf(event);
            boolean neverRan = reason == EndReason.DEPENDENCY || reason == EndReason.REFUSED;
            campaign.onDropped(idOf(event), job.title, neverRan ? reason : EndReason.CANCELLED, job.tasksLeft);
        }
        if (event.task().isEmpty()) {
            open.remove(event.job());
        } else if (job != null) {
            job.tasksLeft--;
        }
    }

    private static String idOf(DvmEvent event) {
        OptionalInt task = event.task();
        return event.job() + (task.isPresent() ? "[" + task.getAsInt() + "]" : "");
    }

    private String titleOf(DvmEvent event) {
        OpenJob job = open.get(event.job());
        return event.item().map(item -> item + ": ").orElse("") + (job == null ? "" : job.title);
    }

    private static EndReason reasonOf(DvmEvent event) {
        return event.reason().orElseThrow();
    }

    private static List<Campaign.Share> sharesOf(DvmEvent event) {
        return event.shares().stream()
                .map(share -> new Campaign.Share(share.host(), share.slots(), share.gpus()))
                .toList();
    }

    /** Writes it as one HTML page, and leaves the stream open. */
    public void writeHtml(OutputStream out) throws IOException {
        long left = open.values().stream().mapToLong(job -> job.tasksLeft).sum();
        try {
            var markup = new Markup(new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8)));
            new Page(markup, campaign).write(dvmName, left - campaign.stillRunning(), made);
        } catch (XMLStreamException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        }
    }
}
