package io.orrery.head.job;

import io.orrery.api.Stacks;
import io.orrery.protocol.RankStacks;
import io.orrery.support.NodeList;
import io.orrery.support.Ranges;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Draws the stacks of a job's ranks as one tree, in a screenful whatever their number, with the odd ones out first. */
public final class StackTree {
    private static final int MAX_LINES = 20;
    private static final int MAX_FAILURES = 3;
    private static final int MAX_PATH_LENGTH = 120;

    private static final Comparator<BitSet> FEWEST_FIRST =
            Comparator.comparingInt(BitSet::cardinality).thenComparingInt(ranks -> ranks.nextSetBit(0));

    /**
     * Frames that some ranks share, and where they go from there.
     *
     * @param lines how many it takes to draw all of it
     */
    private record Branch(BitSet ranks, List<String> path, List<Branch> branches, int lines) {}

    private final List<String> lines = new ArrayList<>();

    private StackTree() {}

    public static Stacks of(RankStacks stacks, IntFunction<String> hostOfRank) {
        List<Stacks.Group> groups = stacks.groups().entrySet().stream()
                .sorted(Map.Entry.comparingByValue(FEWEST_FIRST))
                .map(group -> Stacks.Group.of(
                        group.getValue(),
                        group.getKey().frames(),
                        group.getKey().failure()))
                .toList();
        var tree = new StackTree();
        tree.drawFailures(
                groups.stream().filter(group -> group.frames().isEmpty()).toList(), hostOfRank);
        tree.draw(
                branchesOf(
                        groups.stream()
                                .filter(group -> !group.frames().isEmpty())
                                .toList(),
                        0),
                "",
                MAX_LINES);
        return Stacks.of(groups, String.join("\n", tree.lines));
    }

    private void drawFailures(List<Stacks.Group> failed, IntFunction<String> hostOfRank) {
        for (Stacks.Group group : failed.subList(0, Math.min(MAX_FAILURES, failed.size()))) {
            List<String> hosts =
                    group.ranks().stream().mapToObj(hostOfRank).distinct().toList();
            lines.add(Ranges.ofRanks(group.ranks()) + " on " + NodeList.abridge(hosts) + ": "
                    + group.failure().orElse(""));
        }
        if (failed.size() > MAX_FAILURES) {
            lines.add(Ranges.ofRanks(union(failed.stream().skip(MAX_FAILURES).map(Stacks.Group::ranks)))
                    + ": no stack, for other reasons");
        }
    }

    /** Splits groups that agree in their first so many frames. Those that have no more share a branch with no path. */
    private static List<Branch> branchesOf(List<Stacks.Group> groups, int depth) {
        return groups.stream().collect(Collectors.groupingBy(group -> frameOf(group, depth))).values().stream()
                .map(alike -> branchOf(alike, depth))
                .sorted(Comparator.comparing(Branch::ranks, FEWEST_FIRST))
                .toList();
    }

    private static String frameOf(Stacks.Group group, int depth) {
        return depth < group.frames().size() ? group.frames().get(depth) : "";
    }

    private static Branch branchOf(List<Stacks.Group> groups, int depth) {
        List<String> frames = groups.get(0).frames();
        int end = depth;
        while (end < frames.size() && agreeAt(groups, end)) {
            end++;
        }
        List<Branch> branches = groups.size() == 1 ? List.of() : branchesOf(groups, end);
        return new Branch(
                union(groups.stream().map(Stacks.Group::ranks)),
                frames.subList(depth, end),
                branches,
                1 + branches.stream().mapToInt(Branch::lines).sum());
    }

    private static boolean agreeAt(List<Stacks.Group> groups, int depth) {
        return groups.stream().allMatch(group -> frameOf(group, depth).equals(frameOf(groups.get(0), depth)));
    }

    private static BitSet union(Stream<BitSet> sets) {
        return sets.collect(BitSet::new, BitSet::or, BitSet::or);
    }

    /** Where there are more branches than lines, the oddest and the commonest are shown. */
    private void draw(List<Branch> branches, String indent, int room) {
        if (branches.size() > room) {
            branches.subList(0, room - 2).forEach(branch -> draw(branch, indent, 1));
            List<Branch> others = branches.subList(room - 2, branches.size() - 1);
            lines.add(indent + Ranges.ofRanks(union(others.stream().map(Branch::ranks))) + " in " + others.size()
                    + " other functions");
            draw(branches.get(branches.size() - 1), indent, 1);
            return;
        }
        // The spare lines are dealt in turn to the branches that can use them.
        int[] shares = new int[branches.size()];
        int spare = room;
        for (int turn = 0; turn < room; turn++) {
            for (int i = 0; i < shares.length && spare > 0; i++) {
                if (shares[i] < branches.get(i).lines()) {
                    shares[i]++;
                    spare--;
                }
            }
        }
        for (int i = 0; i < shares.length; i++) {
            draw(branches.get(i), indent, shares[i]);
        }
    }

    private void draw(Branch branch, String indent, int room) {
        int count = branch.branches().size();
        boolean unfolds = room - 1 >= Math.min(count, 3);
        lines.add(indent + Ranges.ofRanks(branch.ranks()) + " in " + textOf(branch.path())
                + (unfolds ? "" : " > one of " + count + " functions"));
        if (unfolds) {
            draw(branch.branches(), indent + "  ", room - 1);
        }
    }

    /** A long path loses frames from its middle. */
    private static String textOf(List<String> path) {
        String text = path.isEmpty() ? "that function itself" : String.join(" > ", path);
        for (int kept = path.size() - 2; text.length() > MAX_PATH_LENGTH && kept >= 3; kept--) {
            text = String.join(" > ", path.subList(0, kept / 2)) + " > ... > "
                    + String.join(" > ", path.subList(path.size() - (kept + 1) / 2, path.size()));
        }
        return text;
    }
}
