package io.orrery.head.names;

import io.orrery.base.ProblemException;
import io.orrery.protocol.Order;
import io.orrery.protocol.Question;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Scheduler;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Universe;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Knows the launches that run, and answers what their wire-up components ask about each other. Confined to the event loop.
 *
 * @param <E> a launch
 */
public final class JobDirectory<E extends JobDirectory.Entry> {
    /** A launch, as others reach it. */
    public interface Entry {
        int id();

        Universe.OtherJob identity();

        /** Returns the same for a job and for all that it has spawned. */
        int family();

        /** Returns the daemon of each of its nodes. */
        List<Integer> daemons();

        /** It does not throw: a failure is this launch's own. */
        void send(int node, Order order);
    }

    private final MemoryBudget memory;
    private final Map<Integer, E> byId = new LinkedHashMap<>();
    private final Map<String, E> byName = new HashMap<>();
    private final NameService<E> names;
    private final JointFences jointFences = new JointFences();

    public JobDirectory(Scheduler loop, MemoryBudget memory) {
        this.memory = memory;
        names = new NameService<>(Entry::family, launch -> memory.open(launch.id()), loop);
    }

    public void add(E launch) {
        byId.put(launch.id(), launch);
        byName.put(launch.identity().name(), launch);
    }

    public void remove(E launch) {
        byId.remove(launch.id());
        byName.remove(launch.identity().name());
        names.forget(launch);
        jointFences.onEnded(launch.identity().name());
    }

    public @Nullable E find(int id) {
        return byId.get(id);
    }

    public List<E> all() {
        return List.copyOf(byId.values());
    }

    /** Answers anything but a spawn, now or later. */
    public void answer(E asker, int node, Question question, Consumer<Question.Answer> reply) {
        try {
            answerOrThrow(asker, node, question, reply);
        } catch (ProblemException e) {
            reply.accept(Question.Answer.of(e.problem()));
        }
    }

    private void answerOrThrow(E asker, int node, Question question, Consumer<Question.Answer> reply) {
        Consumer<List<byte[]>> values = found -> reply.accept(Question.Answer.of(found));
        if (question instanceof Question.Publish publish) {
            names.publish(asker, publish.name(), publish.value().array(), publish.once());
            values.accept(List.of());
        } else if (question instanceof Question.Lookup lookup) {
            names.lookup(
                    asker,
                    lookup.name(),
                    lookup.patience(),
                    found -> values.accept(found.stream().toList()));
        } else if (question instanceof Question.Unpublish unpublish) {
            values.accept(names.unpublish(asker, unpublish.name()).stream().toList());
        } else if (question instanceof Question.Describe describe) {
            reply.accept(Question.Answer.of(named(describe.job()).identity()));
        } else if (question instanceof Question.Meet meet) {
            enterFence(asker, node, meet, reply);
        } else {
            var send = (Question.Send) question;
            E to = named(send.job());
            if (send.node() < 0 || send.node() >= to.daemons().size()) {
                throw new ProblemException("the job " + send.job() + " has no node " + send.node(), "", "");
            }
            to.send(send.node(), new Order.Deliver(to.id(), send.channel(), send.message()));
            values.accept(List.of());
        }
    }

    private E named(String name) {
        E launch = byName.get(name);
        if (launch == null) {
            throw new ProblemException(
                    "cannot reach the job " + name,
                    "it has ended, or runs in another virtual machine",
                    "submit jobs that connect to each other to one DVM");
        }
        return launch;
    }

    private void enterFence(E asker, int node, Question.Meet meet, Consumer<Question.Answer> reply) {
        var expected = new HashSet<JointFences.Party>();
        meet.ranks().forEach((name, ranks) -> {
            List<Integer> daemons = named(name).daemons();
            JobMap map = named(name).identity().map();
            if (ranks.length() > map.size()) {
                throw new ProblemException("the job " + name + " has no rank " + (ranks.length() - 1), "", "");
            }
            (ranks.isEmpty() ? daemons.stream() : ranks.stream().mapToObj(rank -> daemons.get(map.nodeOf(rank))))
                    .forEach(daemon -> expected.add(new JointFences.Party(name, daemon)));
        });
        MemoryBudget.Account account = memory.open(asker.id());
        account.hold(meet.contribution().capacity());
        jointFences.arrive(
                meet.ranks(),
                expected,
                meet.represented().stream()
                        .map(name -> new JointFences.Party(name, asker.daemons().get(node)))
                        .collect(Collectors.toSet()),
                meet.contribution().array(),
                answer -> {
                    account.close();
                    reply.accept(answer);
                });
    }
}
