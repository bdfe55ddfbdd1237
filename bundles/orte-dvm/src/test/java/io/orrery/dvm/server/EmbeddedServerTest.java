package io.orrery.dvm.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.orrery.api.ArrayStatus;
import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.EndReason;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobStatus;
import io.orrery.api.Subscription;
import io.orrery.api.TimedEvent;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.dvm.Doubles;
import io.orrery.dvm.connected.ConnectedDvm;
import io.orrery.dvm.protocol.DvmFinder;
import io.orrery.dvm.protocol.Reply;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.socket.DescriptorPassing;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.Frames;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real server and real connections, around a DVM that is made up. */
@Timeout(60)
class EmbeddedServerTest {
    private final DvmFinder finder = DvmFinder.of("test-" + UUID.randomUUID(), Map.of());
    private final Selector selector = Doubles.of(Selector.class, Map.of());
    private final EmbeddedServer server = new EmbeddedServer(finder.toStart(), DvmSpec.on(Hosts.ANY), closed -> {});

    @AfterEach
    void close() {
        server.close();
    }

    private void serve(Job job) {
        server.serve(
                Doubles.of(
                        Dvm.class,
                        Map.of(
                                "name",
                                none -> "made-up",
                                "nodes",
                                none -> List.of(),
                                "attach",
                                id -> Optional.of(job))),
                Doubles.of(Settings.class, Map.of("get", variable -> ((Variable<?>) variable[0]).defaultValue())));
    }

    private static Job jobWith(Map<String, Function<Object[], Object>> more) {
        var status = new JobStatus(1, "app", 1, Instant.EPOCH, Optional.empty(), Optional.empty(), Optional.empty());
        var methods = new HashMap<String, Function<Object[], Object>>(Map.of(
                "id", none -> 1,
                "status", none -> status,
                "tasks", none -> Optional.empty(),
                "components", none -> List.of(),
                "reason", none -> Optional.empty(),
                "attempt", none -> 0,
                "isHeld", none -> false,
                "result", none -> new CompletableFuture<JobResult>()));
        methods.putAll(more);
        return Doubles.of(Job.class, methods);
    }

    @Test
    @SuppressWarnings("unchecked")
    void eventsArriveAsTheyWereAndAListenerEndsWithItsConnection() throws Exception {
        var subscriber = new CompletableFuture<Consumer<TimedEvent>>();
        var removed = new CountDownLatch(1);
        serve(jobWith(Map.of("subscribe", listener -> {
            subscriber.complete((Consumer<TimedEvent>) listener[0]);
            return (Subscription) removed::countDown;
        })));
        var seen = new LinkedBlockingQueue<TimedEvent>();

        try (Dvm dvm = new ConnectedDvm(finder.connect(), selector)) {
            dvm.attach(1).orElseThrow().subscribe(seen::add);
            for (JobEvent event : List.of(
                    new JobEvent.Spawned(9, 4, 2),
                    new JobEvent.DaemonsReported(2, 3),
                    new JobEvent.Warning("\"\udcff\"\n"))) {
                subscriber
                        .join()
                        .accept(TimedEvent.of(1, Instant.ofEpochSecond(5, 6), event)
                                .inRun(OptionalInt.of(7), 8));

                assertThat(seen.take())
                        .extracting(
                                TimedEvent::job,
                                TimedEvent::time,
                                TimedEvent::task,
                                TimedEvent::attempt,
                                TimedEvent::event)
                        .containsExactly(1, Instant.ofEpochSecond(5, 6), OptionalInt.of(7), 8, event);
            }
        }

        removed.await();
    }

    @Test
    void anArraysManyFailuresAllArrive() {
        List<ArrayStatus.Failure> failures = IntStream.range(0, 5000)
                .mapToObj(index -> ArrayStatus.Failure.of(index, EndReason.EXIT, 1, Optional.empty()))
                .toList();
        serve(jobWith(Map.of("tasks", none -> Optional.of(ArrayStatus.of(6000, 1, 2, failures)))));

        try (Dvm dvm = new ConnectedDvm(finder.connect(), selector)) {
            ArrayStatus tasks = dvm.attach(1).orElseThrow().tasks().orElseThrow();

            assertThat(tasks).hasToString("6000 tasks: 2 succeeded, 5000 failed, 1 running, 997 not started");
            assertThat(tasks.failures())
                    .extracting(ArrayStatus.Failure::index)
                    .isSorted()
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void aProgramOfAnotherReleaseIsToldSo() throws Exception {
        serve(jobWith(Map.of()));
        int socket = finder.connect().socket();

        try (var replies = DescriptorInput.owning(socket);
                var out = new DescriptorOutput(socket)) {
            out.write(Frames.flatten(Frames.join(new byte[1], List.of("orrery-program 99.0".getBytes(UTF_8)))));

            assertThat(replies.readAllBytes()).isEqualTo(Reply.of(Reply.UNKNOWN_FORMAT));
        }
    }

    @Test
    void closingGivesBackTheStreamsOfAClientThatNeverSentItsRequest() throws Exception {
        serve(jobWith(Map.of()));
        int socket = finder.connect().socket();
        int[] pipe = Descriptors.pipe();
        DescriptorPassing.send(socket, (byte) 0, pipe[1], pipe[1], pipe[1]);
        Descriptors.close(pipe[1]);
        // Connections are served in order, so the server has those streams by now.
        new ConnectedDvm(finder.connect(), selector).close();

        server.close();

        try (var lent = DescriptorInput.owning(pipe[0]);
                var replies = DescriptorInput.owning(socket)) {
            assertThat(lent.read()).isEqualTo(-1);
            assertThat(replies.read()).isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDvmOfAnotherReleaseIsRefusedWhetherItSaysSoOrHangsUp(boolean saysSo) throws Exception {
        Descriptors.Ends ends = Descriptors.socketPair();
        try (var dvm = DescriptorOutput.owning(ends.ours())) {
            dvm.write(saysSo ? Reply.of(Reply.UNKNOWN_FORMAT) : new byte[0]);
        }

        Problem problem = catchThrowableOfType(
                        ProblemException.class,
                        () -> new ConnectedDvm(new DvmFinder.Found(finder.toStart(), ends.theirs()), selector))
                .problem();

        assertThat(problem.code()).isEqualTo(Problem.Code.CANNOT_CONNECT);
        assertThat(problem.cause())
                .startsWith(saysSo ? "it is of another release" : "it has just ended, or is of another release");
    }
}
