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

/** Gatherings among the nodes of several jobs, without I/O. Those over the same ranks complete in their order. */
final class JointFences {
    /** One job's ranks on one daemon's node. */
    record Party(String job, int daemon) {}

    private record Meeting(
            Map<String, BitSet> ranks,
            Set<Party> missing,
            List<byte[]> contributions,
            List<Consumer<Question.Answer>> replies) {}

    private final List<Meeting> open = new ArrayList<>();

    void arrive(
            Map<String, BitSet> ranks,
            Set<Party> expected,
            Set<Party> arriving,
            byte[] contribution,
            Consumer<Question.Answer> reply) {
        Meeting meeting = open.stream()
                .filter(other -> other.ranks().equals(ranks) && !Collections.disjoint(other.missing(), arriving))
                .findFirst()
                .orElse(null);
        if (meeting == null) {
            meeting = new Meeting(ranks, new HashSet<>(expected), new ArrayList<>(), new ArrayList<>());
            open.add(meeting);
        }
        meeting.missing().removeAll(arriving);
        meeting.contributions().add(contribution);
        meeting.replies().add(reply);
        if (meeting.missing().isEmpty()) {
            close(meeting, Question.Answer.of(meeting.contributions()));
        }
    }

    void onEnded(String job) {
        for (Meeting meeting : List.copyOf(open)) {
            if (meeting.ranks().containsKey(job)) {
                close(
                        meeting,
                        Question.Answer.of(
                                new Problem("the job " + job + " has ended while others waited for it", "", "")));
            }
        }
    }

    private void close(Meeting meeting, Question.Answer answer) {
        open.remove(meeting);
        meeting.replies().forEach(reply -> reply.accept(answer));
    }
}
