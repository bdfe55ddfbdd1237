package io.orrery.testkit;

import io.orrery.grpcomm.Grpcomm;
import io.orrery.grpcomm.RoutingTree;
import io.orrery.testing.MemoryAllgather;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** What every grpcomm component must do. It runs in memory, on random trees, with messages in a random order. */
final class GrpcommContract {
    private static final int[] SIZES = IntStream.concat(IntStream.rangeClosed(1, 33), IntStream.of(64, 100, 128))
            .toArray();
    private static final int SEEDS = 10;

    private GrpcommContract() {}

    static void check(Grpcomm component, Verdicts verdicts) {
        verdicts.check("it gathers among some number of daemons, and always says the same of a number", () -> {
            Verdicts.requireEqual(sizesOf(component), sizesOf(component));
            Verdicts.require(!sizesOf(component).isEmpty(), "it takes none of " + Arrays.toString(SIZES));
        });
        verdicts.check("each daemon completes an allgather once, with every contribution once", () -> {
            for (int size : sizesOf(component)) {
                for (int seed = 0; seed < SEEDS; seed++) {
                    MemoryAllgather.check(component, size, seed);
                }
            }
        });
        verdicts.check("its xcast, if it has one, reaches each daemon once", () -> {
            for (int size : SIZES) {
                xcast(component, MemoryAllgather.Tree.random(size, new Random(size)));
            }
        });
    }

    private static List<Integer> sizesOf(Grpcomm component) {
        return IntStream.of(SIZES).filter(component::gathersAmong).boxed().toList();
    }

    private static void xcast(Grpcomm component, RoutingTree tree) {
        if (component.xcastTargets(tree, 0).isEmpty()) {
            return;
        }
        var reached = new ArrayList<>(List.of(0));
        for (int next = 0; next < reached.size(); next++) {
            for (int target : component.xcastTargets(tree, reached.get(next)).orElse(List.of())) {
                Verdicts.require(
                        target >= 0 && target < tree.size(), "there is no daemon " + target + " among " + tree.size());
                Verdicts.require(
                        !reached.contains(target), "daemon " + target + " of " + tree.size() + " gets it twice");
                reached.add(target);
            }
        }
        Verdicts.require(reached.size() == tree.size(), "of " + tree.size() + " daemons it reaches only " + reached);
    }
}
