package io.orrery.dvm.commands;

import io.orrery.api.Dvm;
import io.orrery.api.Hosts;
import io.orrery.api.NodeDetails;
import io.orrery.api.NodeStatus;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.command.Invocation;
import io.orrery.headline.Headline;
import io.orrery.support.NodeList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code orrery dvm add} and {@code orrery dvm drain}, in the DVM. */
final class NodeCommands {
    /** What their options have said. */
    static final class Line {
        final StringJoiner hostList = new StringJoiner(",");
        String hostFile = "";
        boolean waits;
    }

    static final OptionTable<Line> ADD = new OptionTable<>(
            Usage.of(
                    "orrery dvm add",
                    "",
                    "Bring nodes into the DVM, or take lost or drained ones back",
                    "It returns when they take jobs. If one cannot join, none does.",
                    "orrery dvm add --host n3:4,n4:4",
                    "orrery dvm add --hostfile more-hosts"),
            List.of(
                    Option.of(
                            "--host -H LIST",
                            "Add these hosts, as in a:2,b:2",
                            (line, words) -> line.hostList.add(Option.nonEmpty(words))),
                    Option.of(
                            "--hostfile --machinefile FILE",
                            "Add the hosts in a file",
                            (line, words) -> line.hostFile = Option.nonEmpty(words))));
    static final OptionTable<Line> DRAIN = new OptionTable<>(
            Usage.of(
                    "orrery dvm drain",
                    "HOST...",
                    "Let a node's jobs end, and then let it go",
                    "It gets no new jobs.\nThe command waits for an idle node to leave, and for a busy one only with --wait.",
                    "orrery dvm drain n3",
                    "orrery dvm drain --wait n3 n4"),
            List.of(Option.of("--wait", "Return only when their jobs have ended", (line, words) -> line.waits = true)));

    private NodeCommands() {}

    static CompletableFuture<Integer> add(Request request) {
        Invocation invocation = request.invocation();
        var line = new Line();
        ADD.parseAll(invocation, line, 0, 0);
        String file = line.hostFile.isEmpty()
                ? ""
                : RawText.of(RawText.resolve(
                        invocation.directory(), invocation.invoker().localPath(line.hostFile)));
        var hosts = new Hosts(line.hostList.toString(), file);
        if (hosts.isAny()) {
            throw new ProblemException(
                    "orrery dvm add lacks its hosts",
                    "it needs --host or --hostfile",
                    ADD.usage().examples().get(0));
        }
        return request.dvm().add(hosts).thenApply(added -> 0);
    }

    static CompletableFuture<Integer> drain(Request request) {
        Invocation invocation = request.invocation();
        Dvm dvm = request.dvm();
        var line = new Line();
        List<NodeStatus> known = dvm.nodes();
        // All names are checked first, so that a typo drains no node.
        Set<String> hosts = DRAIN.parseAll(invocation, line, 1, Integer.MAX_VALUE).stream()
                .flatMap(word -> Stream.of(word.split(",", -1)))
                .map(word -> nameOf(word, known))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        CompletableFuture<Void> drained =
                CompletableFuture.allOf(hosts.stream().map(dvm::drain).toArray(CompletableFuture<?>[]::new));
        List<String> busy = dvm.nodes().stream()
                .filter(node -> hosts.contains(node.name()) && node.usedSlots() > 0)
                .map(NodeStatus::name)
                .toList();
        if (!busy.isEmpty() && !line.waits) {
            invocation.print("draining " + NodeList.abridge(busy) + ", where jobs still run; --wait waits for them\n");
            return CompletableFuture.completedFuture(0);
        }
        return drained.thenApplyAsync(
                nothing -> {
                    warnOfThoseThatStay(invocation, dvm, hosts);
                    return 0;
                },
                request.pool());
    }

    private static String nameOf(String word, List<NodeStatus> nodes) {
        List<String> names = nodes.stream().map(NodeStatus::name).toList();
        return names.stream()
                .filter(word::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new ProblemException(
                        Headline.CANNOT_DRAIN_HOST.with(word),
                        "the DVM has no node of that name",
                        "name one of " + NodeList.abridge(names)));
    }

    /** Warns of drained nodes that the DVM still needs, since the user may be about to switch them off. */
    private static void warnOfThoseThatStay(Invocation invocation, Dvm dvm, Set<String> hosts) {
        for (NodeDetails node : dvm.nodeDetails()) {
            NodeStatus status = node.status();
            if (hosts.contains(status.name()) && node.state() == NodeDetails.State.DRAINED) {
                invocation.warn("keep " + status.name() + " running: it is "
                        + status.unavailable().orElseThrow());
            }
        }
    }
}
