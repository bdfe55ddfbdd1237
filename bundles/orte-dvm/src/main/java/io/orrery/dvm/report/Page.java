package io.orrery.dvm.report;

import static java.util.Objects.requireNonNull;

import io.orrery.support.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import javax.xml.stream.XMLStreamException;

/** Lays a campaign out as one HTML page, which has no script and loads nothing. */
final class Page {
    private static final String POLICY = "default-src 'none'; style-src 'unsafe-inline'";
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss z", Locale.ROOT).withZone(ZoneId.systemDefault());
    private static final int USE_HEIGHT = 110;
    private static final int USE_TOP = 10;

    private final Markup page;
    private final Summary summary;

    Page(Markup page, Summary summary) {
        this.page = page;
        this.summary = summary;
    }

    void write(String dvm, Instant now) throws IOException, XMLStreamException {
        String title = "Jobs of the DVM " + dvm;
        page.open("html", "lang", "en")
                .open("head")
                .empty("meta", "charset", "utf-8")
                .empty("meta", "http-equiv", "Content-Security-Policy", "content", POLICY)
                .empty("meta", "name", "viewport", "content", "width=device-width, initial-scale=1")
                .leaf("title", title)
                .leaf("style", styleSheet())
                .close();
        page.open("body").leaf("h1", title);
        page.leaf(
                "p",
                summary.begin()
                                .map(begin -> "Since " + TIME.format(begin) + ", as")
                                .orElse("No job has been submitted, as")
                        + " of " + TIME.format(now) + ".");
        if (summary.lacksEarlierEvents()) {
            page.leaf(
                    "p",
                    "The DVM has dropped its earlier events, since they passed orte_event_history_size. Of the jobs that had ended by then, the failed ones are still counted and listed.");
        }
        if (summary.begin().isPresent()) {
            writeTotals();
            if (!summary.slots().isEmpty()) {
                writeNodes();
                writeUse(
                        "slots",
                        "Slots in use",
                        summary.slots(),
                        summary.nodes().slots());
            }
            if (!summary.gpus().isEmpty()) {
                writeUse("gpus", "GPUs in use", summary.gpus(), 0);
            }
            writeFailures();
        }
        page.finish();
    }

    private static String styleSheet() throws IOException {
        try (InputStream in = requireNonNull(Page.class.getResourceAsStream("report.css"))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private void writeTotals() throws XMLStreamException {
        page.open("dl", "id", "totals");
        writeTotal("Succeeded", summary.succeeded(), Outcome.SUCCEEDED.style());
        writeTotal("Failed", summary.failures().total(), Outcome.FAILED.style());
        writeTotal("Running", summary.stillRunning(), Outcome.RUNNING.style());
        writeTotal("Waiting", summary.waiting(), "");
        if (summary.retries().total() > 0) {
            writeTotal("Retries", summary.retries().total(), "");
        }
        if (summary.cutOff() > 0) {
            writeTotal("Runs cut off", summary.cutOff(), Outcome.STOPPED.style());
        }
        page.close();
    }

    private void writeTotal(String name, long count, String style) throws XMLStreamException {
        page.open("div", "class", style)
                .leaf("dt", name)
                .leaf("dd", Formats.count(count))
                .close();
    }

    private void writeNodes() throws XMLStreamException {
        page.leaf("h2", "Jobs by node");
        page.leaf(
                "p",
                (summary.nodes().hasBars()
                                ? "A bar is a run, as high as its slots. Point at one to see its job."
                                : "There are too many runs to draw each: a row shows how full its nodes were.")
                        + (summary.restarts().isEmpty()
                                ? ""
                                : " At each upright dashed line the DVM was restarted; the time for which it was down is left out."));
        page.open("p");
        for (Outcome outcome : Outcome.values()) {
            page.leaf("span", outcome.meaning, "class", "key " + outcome.style())
                    .text(" ");
        }
        page.leaf("span", "one or more failures", "class", "key mark").close();
        new NodeChart(page, summary).write();
    }

    /** @param capacity 0 if it is not known */
    private void writeUse(String id, String heading, Utilization use, long capacity) throws XMLStreamException {
        long span = summary.span();
        page.leaf("h2", heading);
        page.leaf(
                "p",
                Markup.number(use.area() / span) + " on average, over " + Formats.duration(span) + "."
                        + (capacity > 0 ? " The DVM now has " + Formats.count(capacity) + "." : ""));
        // Sums of fractions may lie just above a whole number.
        long full = Math.max(Math.max(1, capacity), (long) Math.ceil(use.highest(span) - 1e-6));
        var chart = new Chart(page, summary, id, heading + " over time", USE_TOP + USE_HEIGHT);
        chart.area(use, (double) full, USE_TOP, USE_HEIGHT);
        chart.level(USE_TOP + USE_HEIGHT, "0", "");
        double capacityY = USE_TOP + USE_HEIGHT * (1 - (double) capacity / full);
        if (capacity > 0) {
            chart.level(capacityY, Formats.count(capacity), "limit");
        }
        if (capacityY > USE_TOP + 12) {
            chart.level(USE_TOP, Formats.count(full), "");
        }
        chart.finish();
    }

    private void writeFailures() throws XMLStreamException {
        page.leaf("h2", "Failures");
        if (summary.failures().total() == 0) {
            page.leaf("p", "No job has failed.");
        } else {
            writeList("failures", summary.failures());
        }
        if (summary.retries().total() > 0) {
            page.leaf("h2", "Failed attempts that were retried");
            writeList("retries", summary.retries());
        }
    }

    private void writeList(String id, Failures failures) throws XMLStreamException {
        String counts = failures.countsByReason().entrySet().stream()
                .map(reason -> Formats.count(reason.getValue()) + " " + JsonObject.word(reason.getKey()))
                .collect(Collectors.joining("; ", "By reason: ", "."));
        long unlisted = failures.unlisted();
        page.leaf(
                "p",
                counts
                        + (unlisted == 0
                                ? ""
                                : " The first are listed, and " + Formats.count(unlisted)
                                        + " are not; orrery events has them all."),
                "id",
                id + "-counts");
        page.open("figure").open("table", "id", id).open("thead").open("tr");
        for (String column : List.of("Job", "Name or command", "Ended at", "Nodes", "Reason", "What happened")) {
            page.leaf("th", column);
        }
        page.close().close().open("tbody");
        for (Failures.Failure failure : failures.listed()) {
            page.open("tr")
                    .leaf("td", failure.job())
                    .leaf("td", failure.title(), "class", "text")
                    .leaf("td", Formats.duration(failure.time()))
                    .leaf("td", failure.hosts(), "class", "text")
                    .leaf("td", JsonObject.word(failure.reason()))
                    .open("td", "class", "text")
                    .text(failure.what())
                    .leaf("small", failure.cause())
                    .close()
                    .close();
        }
        page.close().close().close();
    }
}
