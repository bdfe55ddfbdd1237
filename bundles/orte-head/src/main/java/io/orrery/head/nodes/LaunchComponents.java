package io.orrery.head.nodes;

import io.orrery.api.JobComponent;
import io.orrery.base.Problem;
import io.orrery.headline.Headline;
import io.orrery.protocol.Report;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;

/** Compares the components that the nodes of one launch have selected. Confined to the event loop. */
public final class LaunchComponents {
    private record Choice(String host, Report.Prepared report) {}

    /** The first node to make each choice. Nearly always there is one. */
    private final List<Choice> choices = new ArrayList<>();

    /** Takes a node's choice, and returns why the launch must not start, if it differs from another's. */
    public Optional<Problem> onPrepared(String host, Report.Prepared report) {
        for (Choice known : choices) {
            if (known.report().used().equals(report.used())
                    && known.report().declined().equals(report.declined())) {
                return Optional.empty();
            }
        }
        var choice = new Choice(host, report);
        choices.add(choice);
        for (Choice other : choices.subList(0, choices.size() - 1)) {
            Optional<Problem> difference = missing(other, choice).or(() -> missing(choice, other));
            if (difference.isPresent()) {
                return difference;
            }
        }
        return Optional.empty();
    }

    /** Returns the components of both lists, each once. */
    public static List<JobComponent> union(List<JobComponent> known, List<JobComponent> more) {
        if (known.isEmpty() || known.equals(more)) {
            return more;
        }
        var all = new LinkedHashSet<>(known);
        all.addAll(more);
        return List.copyOf(all);
    }

    /** A component may decline on some nodes, as one for a network card does where there is none. */
    private static Optional<Problem> missing(Choice having, Choice lacking) {
        for (JobComponent component : having.report().used()) {
            String name = component.framework() + ":" + component.name();
            if (!lacking.report().used().contains(component)
                    && !lacking.report().declined().contains(name)) {
                String instead = lacking.report().used().stream()
                        .filter(other -> name.equals(other.framework() + ":" + other.name()))
                        .map(other -> "has " + other.version())
                        .findAny()
                        .orElse("lacks it or cannot use it");
                return Optional.of(new Problem(
                        Headline.COMPONENTS_DIFFER.text(),
                        having.host() + " has " + component + ", and " + lacking.host() + " " + instead,
                        "give all nodes the same jars in site/, install the jar into the running DVM, or set the variable "
                                + component.framework() + " to ^" + component.name()));
            }
        }
        return Optional.empty();
    }
}
