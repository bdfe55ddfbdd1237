package io.orrery.head.names;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.head.JobNodes;
import io.orrery.head.job.World;
import io.orrery.head.nodes.Daemons;
import io.orrery.linux.loop.EventLoop;
import io.orrery.protocol.Order;
import io.orrery.protocol.Question;
import io.orrery.protocol.Report;
import io.orrery.support.Problems;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Knows the launches that run, and answers what their wire-up components ask about each other. Confined to the event
 * loop.
 */
public final class JobDirectory {
    private final EventLoop loop;
    private final Executor pool;
    private final Daemons daemons;
    private final Map<Integer, World> byId = new HashMap<>();
    private final Map<String, World> byName = new HashMap<>();
    private final NameService<World> names;
    private final JointFences meetings = new JointFences();

    public JobDirectory(EventLoop loop, Executor pool, Daemons daemons) {
        this.loop = loop;
        this.pool = pool;
        this.daemons = daemons;
        names = new NameService<>(world -> world.owner, (delay, task) -> loop.after(delay, task)::cancel);
    }

    public void add(World world) {
        byId.put(world.id(), world);
        byName.put(world.identity.name(), world);
    }

    public void remove(World world) {
        byId.remove(world.id());
        byName.remove(world.identity.name());
        names.forget(world);
        meetings.onEnded(world.identity.name());
    }

    @Nullable
    public World worldOf(int id) {
        return byId.get(id);
    }

    public List<World> worlds() {
        return List.copyOf(byId.values());
    }

    public void onQuestion(World asker, int node, Report.Asked asked) {
        Consumer<Question.Answer> reply =
                answer -> asker.nodes.send(node, new Order.Answered(asker.id(), asked.token(), answer));
        try {
            answer(asker, node, asked.question(), reply);
        } catch (ProblemException e) {
            reply.accept(Question.Answer.of(e.problem()));
        }
    }

    private void answer(World asker, int node, Question question, Consumer<Question.Answer> reply) {
        Consumer<List<byte[]>> values = found -> reply.accept(Question.Answer.of(found));
        if (question instanceof Question.Spawn spawn) {
            spawn(asker, spawn, reply);
        } else if (question instanceof Question.Publish publish) {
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
            reply.accept(Question.Answer.of(named(describe.job()).identity));
        } else if (question instanceof Question.Meet meet) {
            meet(asker.nodes.daemons().get(node), meet, reply);
        } else {
            var send = (Question.Send) question;
            World to = named(send.job());
            if (send.node() < 0 || send.node() >= to.nodes.daemons().size()) {
                throw new ProblemException("the job " + send.job() + " has no node " + send.node(), "", "");
            }
            to.nodes.send(send.node(), new Order.Deliver(to.id(), send.channel(), send.message()));
            values.accept(List.of());
        }
    }

    private World named(String name) {
        World world = byName.get(name);
        if (world == null) {
            throw new ProblemException(
                    "cannot reach the job " + name,
                    "it has ended, or runs in another virtual machine",
                    "submit jobs that connect to each other to one DVM");
        }
        return world;
    }

    private void meet(int daemon, Question.Meet meet, Consumer<Question.Answer> reply) {
        var expected = new HashSet<JointFences.Party>();
        meet.ranks().forEach((name, ranks) -> {
            JobNodes nodes = named(name).nodes;
            if (ranks.length() > nodes.map.size()) {
                throw new ProblemException("the job " + name + " has no rank " + (ranks.length() - 1), "", "");
            }
            (ranks.isEmpty()
                            ? nodes.daemons().stream()
                            : ranks.stream().mapToObj(rank -> nodes.daemons().get(nodes.map.nodeOf(rank))))
                    .forEach(member -> expected.add(new JointFences.Party(name, member)));
        });
        meetings.arrive(
                meet.ranks(),
                expected,
                meet.represented().stream()
                        .map(name -> new JointFences.Party(name, daemon))
                        .collect(Collectors.toSet()),
                meet.contribution().array(),
                reply);
    }

    private void spawn(World parent, Question.Spawn wish, Consumer<Question.Answer> reply) {
        var unused = daemons.grow(pool)
                .thenApplyAsync(grown -> parent.job.forSpawned(wish.programs()), pool)
                .thenComposeAsync(
                        settings -> {
                            World child = parent.owner.spawn(parent, wish, settings);
                            return child.running.thenApply(started -> child.identity);
                        },
                        loop)
                .whenCompleteAsync(
                        (child, error) -> {
                            if (error != null) {
                                // An MPI library shows its user only a code.
                                Problem problem = Problems.of(error);
                                parent.owner.events.warn("a spawn failed: " + problem.summary()
                                        + (problem.remedy().isEmpty() ? "" : "; " + problem.remedy()));
                            }
                            reply.accept(
                                    error == null ? Question.Answer.of(child) : Question.Answer.of(Problems.of(error)));
                        },
                        loop);
    }
}
