package io.orrery.cli.doctor;

import io.orrery.base.Problem;
import io.orrery.mca.Offer;
import io.orrery.mca.Selection;
import io.orrery.support.NodeList;
import io.orrery.support.Plural;
import io.orrery.support.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The report as people read it. All text but its own headings passes the redactor. */
final class TextReport {
    private final Redactor redactor;
    private final StringBuilder text = new StringBuilder();

    TextReport(Redactor redactor) {
        this.redactor = redactor;
    }

    String render(Findings findings) {
        section("System", rowsOf(findings.here.system()));
        section("Libraries", rowsOf(findings.here.libraries()));
        section(
                "Variables that are set",
                findings.settings.stream()
                        .map(setting -> List.of(setting.name(), setting.value(), setting.source()))
                        .toList());
        section(
                "Components",
                findings.choices.stream()
                        .flatMap(choice -> choice.answers().stream().map(answer -> rowOf(choice, answer)))
                        .toList());
        section("Launch on each node", launches(findings));
        section("Where ranks' surroundings differ from the above", differences(findings));
        section(
                "Wire-up",
                findings.wireups.stream()
                        .map(trial -> List.of(trial.component(), trial.outcome().word(), trial.detail()))
                        .toList());
        section(
                "Clocks",
                findings.timings.stream()
                        .map(timing -> List.of(
                                timing.phase(),
                                "%6s ms".formatted(timing.length().toMillis())))
                        .toList());
        section("Warnings", findings.warnings.stream().map(List::of).toList());
        text.append("What to fix\n").append(findings.problems.isEmpty() ? "  Nothing.\n" : "");
        int number = 0;
        for (Problem problem : findings.problems) {
            text.append(redactor.hide(problem)
                    .render()
                    .replaceFirst("^orrery: error:", ++number + ".")
                    .indent(2));
        }
        return text.toString();
    }

    private static List<List<String>> rowsOf(Map<String, String> facts) {
        return facts.entrySet().stream()
                .map(fact -> List.of(fact.getKey(), fact.getValue()))
                .toList();
    }

    private static List<String> rowOf(Findings.Choice choice, Selection.Answer answer) {
        String verdict = answer.offer() instanceof Offer.Decline decline
                ? "declines: " + decline.reason()
                : (choice.selected().contains(answer.component()) ? "selected" : "accepts") + ", priority "
                        + ((Offer.Accept) answer.offer()).priority();
        return List.of(choice.framework(), answer.component(), verdict);
    }

    /** Nodes with the same result share a row, since there may be thousands. */
    private static List<List<String>> launches(Findings findings) {
        var groups = new LinkedHashMap<List<String>, List<String>>();
        for (Findings.Node node : findings.nodes) {
            groups.computeIfAbsent(
                            List.of(
                                    Plural.of(node.slots(), "slot"),
                                    node.facts().isPresent() ? "passed" : "no answer"),
                            first -> new ArrayList<>())
                    .add(node.name());
        }
        return groups.entrySet().stream()
                .map(group -> List.of(
                        NodeList.abridge(group.getValue()),
                        group.getKey().get(0),
                        group.getKey().get(1)))
                .toList();
    }

    private static List<List<String>> differences(Findings findings) {
        var names = new LinkedHashSet<String>();
        findings.nodes.stream().flatMap(node -> node.facts().stream()).forEach(facts -> {
            names.addAll(facts.system().keySet());
            names.addAll(facts.libraries().keySet());
        });
        names.remove("host");
        var rows = new ArrayList<List<String>>();
        for (String name : names) {
            Function<MachineFacts, String> value = facts -> facts.system().getOrDefault(name, facts.library(name));
            findings.nodesBy(value).forEach((there, nodes) -> {
                if (!there.equals(value.apply(findings.here))) {
                    rows.add(List.of(NodeList.abridge(nodes), name, there));
                }
            });
        }
        return rows;
    }

    private void section(String heading, List<List<String>> rows) {
        if (rows.isEmpty()) {
            return;
        }
        var table = new Table(Collections.nCopies(rows.get(0).size(), "").toArray(String[]::new));
        rows.forEach(row -> table.add(row.stream().map(redactor::hide).toArray()));
        // The table's first line is that of its headings, which are empty.
        text.append(heading)
                .append('\n')
                .append(table.toString().substring(1).indent(2))
                .append('\n');
    }
}
