package io.orrery.head.events;

import io.orrery.head.job.Verdict;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.NodeList;
import io.orrery.support.Scheduler;
import io.orrery.support.VariableNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides which of a job's repeated warnings and later failures the user hears. Confined to the event loop. */
public final class Notices {
    private static final Variable<Boolean> AGGREGATE = Variable.of(
                    VariableNames.ORTE_BASE_HELP_AGGREGATE,
                    ValueType.BOOL,
                    true,
                    "Show a warning that many nodes give, or a help text that many ranks give, once, and then only count the repeats")
            .inScope(Variable.Scope.ALL_EQ)
            .with(Variable.Flag.SETTABLE);
    public static final Variable<Boolean> SILENT_ERRORS = Variable.flag(
                    "orte_report_silent_errors",
                    "Also report the failures that follow the first, and the schedulers that were passed over")
            .inScope(Variable.Scope.ALL);
    public static final List<Variable<?>> VARIABLES = List.of(AGGREGATE, SILENT_ERRORS);
    private static final Duration PERIOD = Duration.ofSeconds(5);

    private final Settings settings;
    private final EventSink events;
    private final Scheduler loop;
    /** For each warning, the nodes that have repeated it and have not been counted yet. */
    private final Map<String, List<String>> repeats = new LinkedHashMap<>();

    private final HelpTexts help = new HelpTexts();
    private Scheduler.@Nullable Timer nextCount;

    public Notices(Settings settings, EventSink events, Scheduler loop) {
        this.settings = settings;
        this.events = events;
        this.loop = loop;
    }

    public void onNodeWarning(String host, String message) {
        if (!settings.get(AGGREGATE)) {
            events.warn(host + ": " + message);
            return;
        }
        List<String> hosts = repeats.putIfAbsent(message, new ArrayList<>());
        if (hosts == null) {
            settings.warn(message);
            return;
        }
        hosts.add(host);
        countSoon();
    }

    /** Returns whether a rank's text is only counted, because one with its topic has been shown. */
    public boolean isRepeat(String topic, String text) {
        boolean repeat = !topic.isEmpty() && settings.get(AGGREGATE) && help.isRepeat(topic, text);
        if (repeat) {
            countSoon();
        }
        return repeat;
    }

    private void countSoon() {
        if (nextCount == null) {
            nextCount = loop.after(PERIOD, this::flush);
        }
    }

    public void onLaterFailure(Verdict verdict) {
        if (settings.get(SILENT_ERRORS)) {
            verdict.problem().ifPresent(problem -> settings.warn("also: " + problem.summary()));
        }
    }

    public void flush() {
        if (nextCount != null) {
            nextCount.cancel();
            nextCount = null;
        }
        help.takeCounts().forEach(events::warn);
        repeats.forEach((message, hosts) -> {
            if (!hosts.isEmpty()) {
                events.warn(hosts.size() + " more (" + NodeList.abridge(hosts) + ") gave the warning: " + message);
            }
            hosts.clear();
        });
    }
}
