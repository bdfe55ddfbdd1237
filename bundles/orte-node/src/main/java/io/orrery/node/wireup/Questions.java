package io.orrery.node.wireup;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.protocol.Question;
import io.orrery.protocol.Report;
import io.orrery.wireup.Universe;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;

/** What one job's components have asked the head, and not yet been told. */
final class Questions {
    private final int job;
    private final Executor loop;
    private final Consumer<Report> head;
    private final Map<Integer, CompletableFuture<Question.Answer>> open = new HashMap<>();
    private int lastToken;

    Questions(int job, Executor loop, Consumer<Report> head) {
        this.job = job;
        this.loop = loop;
        this.head = head;
    }

    /** Call it on the loop. */
    void onAnswer(int token, Question.Answer answer) {
        CompletableFuture<Question.Answer> asked = open.remove(token);
        if (asked != null) {
            answer.failure()
                    .ifPresentOrElse(
                            problem -> asked.completeExceptionally(new ProblemException(problem)),
                            () -> asked.complete(answer));
        }
    }

    private <T> CompletableFuture<T> ask(Question question, Function<Question.Answer, T> reading) {
        var answer = new CompletableFuture<Question.Answer>();
        CompletableFuture<T> read = answer.thenApply(reading);
        loop.execute(() -> {
            open.put(++lastToken, answer);
            head.accept(new Report.Asked(job, lastToken, question));
        });
        return read;
    }

    CompletableFuture<Void> tell(Question question) {
        return CompletableFuture.allOf(ask(question, answer -> answer));
    }

    CompletableFuture<List<byte[]>> allgather(String component, BitSet ranks, byte[] contribution) {
        return ask(new Question.Allgather(component, ranks, ByteBuffer.wrap(contribution)), Question.Answer::values);
    }

    Universe universeOf(String component) {
        return new Universe() {
            @Override
            public CompletableFuture<OtherJob> spawn(
                    List<Program> programs, Map<String, String> handover, boolean mustJoin) {
                return spawn(programs, Collections.nCopies(programs.size(), Map.of()), handover, mustJoin);
            }

            @Override
            public CompletableFuture<OtherJob> spawn(
                    List<Program> programs,
                    List<Map<String, String>> info,
                    Map<String, String> handover,
                    boolean mustJoin) {
                if (info.size() != programs.size()) {
                    throw new IllegalArgumentException(programs.size() + " programs have " + info.size() + " infos");
                }
                return ask(
                        new Question.Spawn(
                                List.copyOf(programs),
                                info.stream().map(Map::copyOf).toList(),
                                Map.copyOf(handover),
                                mustJoin),
                        answer -> answer.job().orElseThrow());
            }

            @Override
            public CompletableFuture<Void> publish(String name, byte[] value, boolean once) {
                return tell(new Question.Publish(name, ByteBuffer.wrap(value), once));
            }

            @Override
            public CompletableFuture<Optional<byte[]>> lookup(String name, Duration patience) {
                return ask(
                        new Question.Lookup(name, patience),
                        answer -> answer.values().stream().findFirst());
            }

            @Override
            public CompletableFuture<Boolean> unpublish(String name) {
                return ask(
                        new Question.Unpublish(name), answer -> !answer.values().isEmpty());
            }

            @Override
            public CompletableFuture<OtherJob> describe(String other) {
                return ask(new Question.Describe(other), answer -> answer.job().orElseThrow());
            }

            @Override
            public CompletableFuture<List<byte[]>> meet(
                    Map<String, BitSet> ranks, Set<String> represented, byte[] contribution) {
                return meet("", ranks, represented, contribution);
            }

            @Override
            public CompletableFuture<List<byte[]>> meet(
                    String tag, Map<String, BitSet> ranks, Set<String> represented, byte[] contribution) {
                return ask(
                        new Question.Meet(
                                requireNonNull(tag, "tag"),
                                Map.copyOf(ranks),
                                Set.copyOf(represented),
                                ByteBuffer.wrap(contribution)),
                        Question.Answer::values);
            }

            @Override
            public CompletableFuture<Void> signal(String other, BitSet ranks, int signal) {
                return tell(new Question.Signal(other, (BitSet) ranks.clone(), signal));
            }

            @Override
            public CompletableFuture<List<Integer>> processIds(String other) {
                return ask(
                        new Question.ProcessIds(other),
                        answer -> answer.values().stream()
                                .map(pid -> ByteBuffer.wrap(pid).getInt())
                                .toList());
            }

            @Override
            public CompletableFuture<Void> send(String other, int node, byte[] message) {
                return tell(new Question.Send(other, node, component, ByteBuffer.wrap(message)));
            }
        };
    }
}
