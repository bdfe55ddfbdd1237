package io.orrery.head.names;

import io.orrery.base.ProblemException;
import io.orrery.linux.Signals;
import io.orrery.protocol.Order;
import io.orrery.protocol.Question;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Scheduler;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Universe;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

        /** Returns whether a rank has ended, in a job whose fences go on without such ranks. */
        boolean hasGone(int rank);

        /** One of its lookups has succeeded. */
        void onNameFound();

        /** The job itself wants these ranks ended, so it has not failed when they die. */
        void onDismissed(BitSet ranks);

        /** Returns 0 for a rank that does not run. */
        int processIdOf(int rank);

        /** It does not throw: a failure is this launch's own. */
        void send(int node, Order order);
    }

    private final MemoryBudget memory;
    private final Map<Integer, E> byId = new LinkedHashMap<>();
    private final Map<String, E> byName = new HashMap<>();
    private final NameService<E> names;
    private final JointFences jointFences = new JointFences();

    /** By channel, the fences within launches that survive deaths. */
    private final Map<String, JointFences> allgathers = new HashMap<>();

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
        allgathers.values().forEach(fences -> fences.onEnded(launch.identity().name()));
    }

    /** Completes the fences that waited only for ranks that {@linkplain Entry#hasGone have gone}. */
    public void onRanksGone() {
        jointFences.stopWaitingForOthersThan(this::partiesOf);
        List.copyOf(allgathers.values()).forEach(fences -> fences.stopWaitingForOthersThan(this::partiesOf));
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
            names.lookup(asker, lookup.name(), lookup.patience(), found -> {
                found.ifPresent(value -> asker.onNameFound());
                values.accept(found.stream().toList());
            });
        } else if (question instanceof Question.Unpublish unpublish) {
            values.accept(names.unpublish(asker, unpublish.name()).stream().toList());
        } else if (question instanceof Question.Describe describe) {
            reply.accept(Question.Answer.of(named(describe.job()).identity()));
        } else if (question instanceof Question.Signal signal) {
            signal(asker, named(signal.job()), signal.ranks(), signal.signal());
            values.accept(List.of());
        } else if (question instanceof Question.ProcessIds ids) {
            E launch = named(ids.job());
            values.accept(IntStream.range(0, launch.identity().map().size())
                    .mapToObj(rank -> ByteBuffer.allocate(Integer.BYTES)
                            .putInt(launch.processIdOf(rank))
                            .array())
                    .toList());
        } else if (question instanceof Question.Meet meet) {
            enterFence(jointFences, asker, node, meet, reply);
        } else if (question instanceof Question.Allgather gather) {
            String name = asker.identity().name();
            enterFence(
                    allgathers.computeIfAbsent(gather.channel(), first -> new JointFences()),
                    asker,
                    node,
                    new Question.Meet("", Map.of(name, gather.ranks()), Set.of(name), gather.contribution()),
                    reply);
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

    private void signal(E asker, E launch, BitSet ranks, int signal) {
        JobMap map = launch.identity().map();
        if (ranks.length() > map.size()) {
            throw new ProblemException(
                    "the job " + launch.identity().name() + " has no rank " + (ranks.length() - 1), "", "");
        }
        var targets = (BitSet) ranks.clone();
        targets.set(0, ranks.isEmpty() ? map.size() : 0);
        // A launch that kills all of itself has given up, and the owner of a separate job has not asked for its end.
        boolean killsItself = launch.id() == asker.id() && targets.cardinality() == map.size();
        if ((signal == Signals.KILL || signal == Signals.TERM) && launch.family() == asker.family() && !killsItself) {
            launch.onDismissed(targets);
        }
        targets.stream().forEach(rank -> launch.send(map.nodeOf(rank), new Order.Signal(launch.id(), rank, signal)));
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

    private Set<JointFences.Party> partiesOf(Map<String, BitSet> participants) {
        var expected = new HashSet<JointFences.Party>();
        participants.forEach((name, ranks) -> {
            E launch = named(name);
            List<Integer> daemons = launch.daemons();
            JobMap map = launch.identity().map();
            if (ranks.length() > map.size()) {
                throw new ProblemException("the job " + name + " has no rank " + (ranks.length() - 1), "", "");
            }
            (ranks.isEmpty() ? IntStream.range(0, map.size()) : ranks.stream())
                    .filter(rank -> !launch.hasGone(rank))
                    .forEach(rank -> expected.add(new JointFences.Party(name, daemons.get(map.nodeOf(rank)))));
        });
        return expected;
    }

    private void enterFence(
            JointFences fences, E asker, int node, Question.Meet meet, Consumer<Question.Answer> reply) {
        Set<JointFences.Party> expected = partiesOf(meet.ranks());
        MemoryBudget.Account account = memory.open(asker.id());
        account.hold(meet.contribution().capacity());
        fences.arrive(
                meet.tag(),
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
