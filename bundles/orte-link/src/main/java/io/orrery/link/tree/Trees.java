package io.orrery.link.tree;

import io.orrery.grpcomm.RoutingTree;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The shapes of the routing tree, and the ways through it. */
public final class Trees {
    /** The number of the daemon at the root. */
    public static final int HEAD = 0;

    private static final Variable<String> SHAPE = Variable.of(
                    "routed",
                    ValueType.parsedBy("radix, binomial or direct", Trees::shape),
                    "radix",
                    "The shape of the routing tree: radix, binomial, or direct for links to the head alone")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<Integer> RADIX = Variable.of(
                    "routed_radix",
                    ValueType.intBetween(1, Integer.MAX_VALUE),
                    64,
                    "How many children a daemon has in the radix tree. Unless it is set, over 1,024 nodes get 10")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);

    public static final List<Variable<?>> VARIABLES = List.of(SHAPE, RADIX);

    /** Past so many, starting each child and sending it a fence's data keep the head busy for longer than more levels take. */
    private static final int MOST_FOR_WIDE_TREE = 1024;

    /** It reaches 11,110 nodes in four levels. */
    private static final int NARROW_RADIX = 10;

    private Trees() {}

    public static RoutingTree of(Settings settings, int size) {
        return switch (settings.get(SHAPE)) {
            case "binomial" -> new Binomial(size);
            case "direct" -> new Radix(size, size);
            default ->
                new Radix(
                        size, size > MOST_FOR_WIDE_TREE && !settings.isSet(RADIX) ? NARROW_RADIX : settings.get(RADIX));
        };
    }

    /** Reads a selection list, as Open MPI would. */
    private static String shape(String list) {
        List<String> shapes = List.of("radix", "binomial", "direct");
        List<String> named = List.of(list.replace("^", "").split(","));
        for (String shape : shapes) {
            if (list.isEmpty() || named.contains(shape) != list.startsWith("^")) {
                return shape;
            }
        }
        throw new IllegalArgumentException("it allows no shape");
    }

    /** Returns the smallest tree that has a daemon: the first one, with those that have joined up to that daemon. */
    public static RoutingTree reaching(RoutingTree first, int daemon) {
        return daemon < first.size() ? first : new Extended(first, daemon + 1);
    }

    /** Returns the neighbour that lies towards a target: the child whose subtree has it, or else the parent. */
    public static int nextHop(RoutingTree tree, int self, int target) {
        for (int below = target; below > self; below = tree.parentOf(below)) {
            if (tree.parentOf(below) == self) {
                return below;
            }
        }
        return tree.parentOf(self);
    }

    /** Returns a daemon and all below it. */
    public static BitSet subtree(RoutingTree tree, int root) {
        var subtree = new BitSet();
        subtree.set(root);
        for (int daemon = root; daemon >= 0; daemon = subtree.nextSetBit(daemon + 1)) {
            tree.childrenOf(daemon).forEach(subtree::set);
        }
        return subtree;
    }

    /** Each level is {@code radix} times as wide as the last, and a daemon's children are one width apart. */
    public record Radix(int size, int radix) implements RoutingTree {
        @Override
        public int parentOf(int daemon) {
            long start = 0;
            long width = 1;
            while (radix > 1 && daemon >= start + width) {
                start += width;
                width *= radix;
            }
            return daemon == 0 || radix == 1
                    ? daemon - 1
                    : (int) ((daemon - start) % (width / radix) + start - width / radix);
        }

        @Override
        public List<Integer> childrenOf(int daemon) {
            long width = 1;
            for (long end = 1; radix > 1 && daemon >= end; end += width) {
                width *= radix;
            }
            var children = new ArrayList<Integer>();
            for (long child = daemon + width; child < size && children.size() < radix; child += width) {
                children.add((int) child);
            }
            return children;
        }
    }

    /** A daemon's parent is its number without the highest bit. */
    public record Binomial(int size) implements RoutingTree {
        @Override
        public int parentOf(int daemon) {
            return daemon == 0 ? -1 : daemon - Integer.highestOneBit(daemon);
        }

        @Override
        public List<Integer> childrenOf(int daemon) {
            var children = new ArrayList<Integer>();
            for (long bit = Math.max(1, 2L * Integer.highestOneBit(daemon)); daemon + bit < size; bit *= 2) {
                children.add((int) (daemon + bit));
            }
            return children;
        }
    }

    /** A tree, and more daemons that are all children of the head, so that they can come later. */
    record Extended(RoutingTree first, int size) implements RoutingTree {
        @Override
        public int parentOf(int daemon) {
            return daemon < first.size() ? first.parentOf(daemon) : 0;
        }

        @Override
        public List<Integer> childrenOf(int daemon) {
            if (daemon != 0) {
                return daemon < first.size() ? first.childrenOf(daemon) : List.of();
            }
            return Stream.concat(
                            first.childrenOf(0).stream(),
                            IntStream.range(first.size(), size).boxed())
                    .toList();
        }
    }
}
