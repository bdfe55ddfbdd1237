package io.orrery.testing;

import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.grpcomm.RoutingTree;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Runs one allgather of a component in memory. Daemons join, and messages arrive, in a random order. */
public final class MemoryAllgather {
    /** A routing tree, given by each daemon's parent. */
    public record Tree(List<Integer> parents) implements RoutingTree {
        public static Tree random(int size, Random random) {
            return new Tree(IntStream.range(0, size)
                    .mapToObj(daemon -> daemon == 0 ? -1 : random.nextInt(daemon))
                    .toList());
        }

        @Override
        public int size() {
            return parents.size();
        }

        @Override
        public int parentOf(int daemon) {
            return parents.get(daemon);
        }

        @Override
        public List<Integer> childrenOf(int daemon) {
            return IntStream.range(0, size())
                    .filter(child -> parentOf(child) == daemon)
                    .boxed()
                    .toList();
        }
    }

    private final Random random;
    private final Tree tree;
    private final List<Integer> daemons;
    private final List<Member> members = new ArrayList<>();
    private final List<Runnable> events = new ArrayList<>();
    private int messages;

    private MemoryAllgather(int participants, long seed) {
        random = new Random(seed);
        tree = Tree.random(participants + random.nextInt(participants + 1), random);
        daemons = random.ints(0, tree.size())
                .distinct()
                .limit(participants)
                .sorted()
                .boxed()
                .toList();
    }

    /**
     * Gathers among some of the daemons of a random tree, and checks that each gets every contribution once.
     *
     * @return how many messages were sent
     */
    public static int check(Grpcomm component, int participants, long seed) {
        return new MemoryAllgather(participants, seed).run(component);
    }

    private int run(Grpcomm component) {
        for (int index = 0; index < daemons.size(); index++) {
            var member = new Member(index);
            members.add(member);
            events.add(() -> member.join(component));
        }
        while (!events.isEmpty()) {
            events.remove(random.nextInt(events.size())).run();
        }
        for (Member member : members) {
            if (!member.results.equals(List.of(daemons))) {
                throw new AssertionError("among the daemons " + daemons + ", the one at index " + member.index
                        + " completed with " + member.results);
            }
        }
        return messages;
    }

    private final class Member implements Group {
        final int index;
        final List<List<Integer>> results = new ArrayList<>();

        /** Completing it delivers the messages that came before this daemon joined. */
        private final CompletableFuture<Grpcomm.Allgather> part = new CompletableFuture<>();

        Member(int index) {
            this.index = index;
        }

        void join(Grpcomm component) {
            part.complete(component.allgather(this, new Contribution(daemons.get(index), ByteBuffer.allocate(1))));
        }

        @Override
        public List<Integer> daemons() {
            return daemons;
        }

        @Override
        public int index() {
            return index;
        }

        @Override
        public RoutingTree tree() {
            return tree;
        }

        @Override
        public void send(int to, int round, List<Contribution> contributions) {
            messages++;
            var unused =
                    members.get(to).part.thenAccept(peer -> events.add(() -> peer.onMessage(round, contributions)));
        }

        @Override
        public void complete(List<Contribution> all) {
            results.add(all.stream().map(Contribution::daemon).sorted().toList());
        }
    }
}
