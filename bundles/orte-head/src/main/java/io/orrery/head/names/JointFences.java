package io.orrery.head.names;

import io.orrery.base.Problem;
import io.orrery.protocol.Question;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Gatherings among the nodes of several jobs, without I/O. Those with the same tag and ranks complete in their order. */
final class JointFences {
    /** One job's ranks on one daemon's node. */
    record Party(String job, int daemon) {}

    private record Fence(
            String tag,
            Map<String, BitSet> ranks,
            Set<Party> missing,
            List<byte[]> contributions,
            List<Consumer<Question.Answer>> replies) {}

    private final List<Fence> open = new ArrayList<>();

    void arrive(
            String tag,
            Map<String, BitSet> ranks,
            Set<Party> expected,
            Set<Party> arriving,
            byte[] contribution,
            Consumer<Question.Answer> reply) {
        if (Collections.disjoint(expected, arriving)) {
            // Its ranks have died since they entered, and the others may have gone on already.
            reply.accept(Question.Answer.of(List.of(contribution)));
            return;
        }
        Fence fence = open.stream()
                .filter(other -> other.tag().equals(tag))
                .filter(other -> other.ranks().equals(ranks) && !Collections.disjoint(other.missing(), arriving))
                .findFirst()
                .orElse(null);
        if (fence == null) {
            fence = new Fence(tag, ranks, new HashSet<>(expected), new ArrayList<>(), new ArrayList<>());
            open.add(fence);
        }
        fence.missing().removeAll(arriving);
        fence.contributions().add(contribution);
        fence.replies().add(reply);
        if (fence.missing().isEmpty()) {
            close(fence, Question.Answer.of(fence.contributions()));
        }
    }

    /** @param expected returns who still takes part in a fence over some ranks */
    void stopWaitingForOthersThan(Function<Map<String, BitSet>, Set<Party>> expected) {
        for (Fence fence : List.copyOf(open)) {
            if (fence.missing().retainAll(expected.apply(fence.ranks()))
                    && fence.missing().isEmpty()) {
                close(fence, Question.Answer.of(fence.contributions()));
            }
        }
    }

    void onEnded(String job) {
        for (Fence fence : List.copyOf(open)) {
            if (fence.ranks().containsKey(job)) {
                close(
                        fence,
                        Question.Answer.of(
                                new Problem("the job " + job + " has ended while others waited for it", "", "")));
            }
        }
    }

    private void close(Fence fence, Question.Answer answer) {
        open.remove(fence);
        fence.replies().forEach(reply -> reply.accept(answer));
    }
}
