package io.orrery.cli.doctor;

import io.orrery.base.Problem;
import io.orrery.mca.Offer;
import io.orrery.mca.Selection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Function;

/** What the doctor has learnt. Any thread may add warnings, and only the command's adds anything else. */
final class Findings {
    /** A variable that is not at its default. */
    record Setting(String name, String value, String source) {}

    record Choice(String framework, List<String> selected, List<Selection.Answer> answers) {}

    /** @param facts empty if the launch there has failed */
    record Node(String name, int slots, Optional<MachineFacts> facts) {}

    enum Outcome {
        PASSED,
        FAILED,
        SKIPPED;

        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    record Trial(String component, Outcome outcome, String detail) {}

    record Timing(String phase, Duration length) {}

    MachineFacts here = new MachineFacts(Map.of(), Map.of());
    final List<Setting> settings = new ArrayList<>();
    final List<Choice> choices = new ArrayList<>();
    final List<Node> nodes = new ArrayList<>();
    final List<Trial> wireups = new ArrayList<>();
    final List<Timing> timings = new ArrayList<>();
    final Set<String> warnings = new CopyOnWriteArraySet<>();
    final Set<Problem> problems = new LinkedHashSet<>();

    /** Returns why a component declines on this machine, if it does. */
    Optional<String> refusalOf(String framework, String component) {
        return choices.stream()
                .filter(choice -> choice.framework().equals(framework))
                .flatMap(choice -> choice.answers().stream())
                .filter(answer -> answer.component().equals(component) && answer.offer() instanceof Offer.Decline)
                .map(answer -> ((Offer.Decline) answer.offer()).reason())
                .findAny();
    }

    /** Groups the names of the nodes that have answered by the value of one fact. */
    Map<String, List<String>> nodesBy(Function<MachineFacts, String> fact) {
        var groups = new LinkedHashMap<String, List<String>>();
        for (Node node : nodes) {
            node.facts()
                    .ifPresent(facts -> groups.computeIfAbsent(fact.apply(facts), first -> new ArrayList<>())
                            .add(node.name()));
        }
        return groups;
    }
}
