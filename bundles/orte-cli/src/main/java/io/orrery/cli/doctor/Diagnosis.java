package io.orrery.cli.doctor;

import io.orrery.base.Problem;
import io.orrery.support.NodeList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Finds what is wrong with a site although no step has failed, mostly by comparing its nodes. */
final class Diagnosis {
    private Diagnosis() {}

    static void add(Findings findings) {
        checkSlingshot(findings);
        checkCrayWireup(findings);
        List<String> silent = findings.nodes.stream()
                .filter(node -> node.facts().isEmpty())
                .map(Findings.Node::name)
                .toList();
        if (!silent.isEmpty() && findings.problems.isEmpty()) {
            findings.problems.add(new Problem(
                    "nothing was heard from " + NodeList.abridge(silent),
                    "no rank ran there, or its output was lost",
                    "try orrery run --host " + silent.get(0) + " hostname"));
        }
    }

    private static void checkSlingshot(Findings findings) {
        Map<String, List<String>> byVni = findings.nodesBy(facts -> facts.fact(MachineFacts.VNIS));
        boolean hasNics = findings.nodesBy(facts -> facts.fact(MachineFacts.NICS)).keySet().stream()
                .anyMatch(nics -> !nics.equals(MachineFacts.NONE));
        if (byVni.size() > 1) {
            findings.problems.add(
                    new Problem(
                            "the nodes have different Slingshot VNIs, so their ranks cannot reach each other",
                            "SLINGSHOT_VNIS is " + describe(byVni),
                            "let one step of the scheduler start all daemons: do not use ssh, and leave ras_base_launch_orted_on_hn unset or 1"));
        } else if (hasNics && findings.nodes.size() > 1 && byVni.containsKey(MachineFacts.NONE)) {
            findings.warnings.add(
                    "the nodes have Slingshot NICs but no SLINGSHOT_VNIS, so MPI needs the NICs' default service to be on");
        }
    }

    private static void checkCrayWireup(Findings findings) {
        Map<String, List<String>> served = findings.nodesBy(facts -> facts.fact(MachineFacts.APINFO));
        List<String> unserved = served.get(MachineFacts.NONE);
        if (unserved != null && served.size() > 1) {
            findings.problems.add(new Problem(
                    "Cray MPICH is served on some nodes only",
                    "libpals was not found on " + NodeList.abridge(unserved),
                    "set wireup_pals_enable to 1, or to 0"));
        }
        List<String> lost = findings.nodesBy(facts -> facts.system().getOrDefault(MachineFacts.FIRST_NODE, ""))
                .get(MachineFacts.NONE);
        if (lost != null && findings.nodes.size() > 1) {
            findings.problems.add(new Problem(
                    "Cray MPICH cannot connect the nodes",
                    "the name " + findings.nodes.get(0).name() + " does not resolve on " + NodeList.abridge(lost),
                    "name the hosts as all nodes know them"));
        }
    }

    private static String describe(Map<String, List<String>> nodesByValue) {
        return nodesByValue.entrySet().stream()
                .map(group -> group.getKey() + " on " + NodeList.abridge(group.getValue()))
                .collect(Collectors.joining("; "));
    }
}
