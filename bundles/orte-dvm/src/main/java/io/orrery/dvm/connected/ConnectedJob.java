package io.orrery.dvm.connected;

import static java.util.Objects.requireNonNull;

import io.orrery.api.ArrayStatus;
import io.orrery.api.EndReason;
import io.orrery.api.Inspection;
import io.orrery.api.Job;
import io.orrery.api.JobComponent;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.Stacks;
import io.orrery.api.Subscription;
import io.orrery.api.TimedEvent;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.dvm.remote.Call;
import io.orrery.dvm.remote.JobJson;
import io.orrery.dvm.remote.JobSnapshot;
import io.orrery.dvm.remote.Message;
import io.orrery.linux.Signals;
import io.orrery.mca.Selector;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.json.JsonObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A job on a connected DVM. While it lives each method asks the DVM. Its last state is kept, and answers even when the connection has ended. */
final class ConnectedJob implements Job {

    private static final String ENDED = "it has ended";

    private final int id;
    private final Connection connection;
    private final Selector selector;

    /** Completes on the loop, with the job's end or with the connection's. */
    private final CompletableFuture<TimedEvent> lastEvent = new CompletableFuture<>();

    private final CompletableFuture<JobResult> result = new CompletableFuture<>();
    private volatile @Nullable JobSnapshot last;
    private volatile @Nullable JobSpec spec;

    ConnectedJob(int id, Connection connection, Selector selector) {
        this.id = id;
        this.connection = connection;
        this.selector = selector;
    }

    void remember(JobSpec submitted) {
        spec = submitted;
    }

    void onEnded(JobSnapshot state) {
        last = state;
        finish(state.status().result().orElseThrow(), state.status().ended().orElseGet(Instant::now), state.attempt());
    }

    void onDisconnected(Problem problem) {
        finish(new JobResult(ExitStatus.FAILED, Optional.of(problem), List.of()), Instant.now(), 0);
    }

    private void finish(JobResult outcome, Instant time, int attempt) {
        lastEvent.complete(TimedEvent.of(id, time, new JobEvent.Ended(outcome)).inRun(OptionalInt.empty(), attempt));
        connection.pool().execute(() -> result.complete(outcome));
    }

    /** Passes on its {@link JobEvent.Ended}, when the job or the connection has ended. The receiver must not block. */
    void whenOver(Consumer<TimedEvent> receiver) {
        var unused = lastEvent.thenAccept(receiver);
    }

    private JsonObject request() {
        return new JsonObject().put("job", id);
    }

    /** Returns nothing if the DVM no longer knows the job. Its last state has then arrived already. */
    private Optional<JsonObject> ask(Call call, JsonObject request) {
        return known(connection.call(call, request));
    }

    private static Optional<JsonObject> known(Message answer) {
        return answer.isEmpty() ? Optional.empty() : Optional.of(answer.json());
    }

    private JobSnapshot state() {
        JobSnapshot known = last;
        return known != null
                ? known
                : ask(Call.JOB_STATE, request())
                        .map(answer -> JobSnapshot.fromJson(answer.object("state")))
                        .orElseGet(() -> requireNonNull(last));
    }

    /** Makes a call that has no effect on a job that has ended, unless it is known to have. */
    private void order(Call call, JsonObject request) {
        if (last == null) {
            connection.call(call, request);
        }
    }

    @Override
    public int id() {
        return id;
    }

    @Override
    public JobStatus status() {
        return state().status();
    }

    @Override
    public List<JobComponent> components() {
        return state().components();
    }

    @Override
    public Optional<JobSpec> spec() {
        if (spec == null) {
            ask(Call.JOB_SPEC, request())
                    .filter(answer -> answer.has("spec"))
                    .ifPresent(answer -> remember(JobSpec.fromJson(answer.text("spec"))));
        }
        return Optional.ofNullable(spec);
    }

    @Override
    public Optional<EndReason> reason() {
        return state().reason();
    }

    @Override
    public int attempt() {
        return state().attempt();
    }

    @Override
    public Optional<ArrayStatus> tasks() {
        JobSnapshot known = last;
        if (known != null && (!known.isArray() || known.tasks().isPresent())) {
            return known.tasks();
        }
        var failures = new ArrayList<ArrayStatus.Failure>();
        Optional<JsonObject> answer = known(
                connection.collect(Call.JOB_TASKS, request(), item -> failures.add(JobJson.failure(item.json()))));
        return answer.isEmpty()
                ? state().tasks()
                : answer.filter(json -> json.has("tasks")).map(json -> JobJson.tasks(json.object("tasks"), failures));
    }

    @Override
    public boolean isHeld() {
        return state().held();
    }

    @Override
    public void hold() {
        order(Call.JOB_HOLD, request());
    }

    @Override
    public void release() {
        order(Call.JOB_RELEASE, request());
    }

    @Override
    public CompletableFuture<JobResult> result() {
        JobSnapshot known = last;
        return known == null
                ? result.copy()
                : CompletableFuture.completedFuture(known.status().result().orElseThrow());
    }

    @Override
    public void listen(Consumer<JobEvent> listener) {
        requireNonNull(listener, "listener");
        subscribe(timed -> listener.accept(timed.event()));
    }

    @Override
    public Subscription subscribe(Consumer<TimedEvent> listener) {
        JobListener receiver = JobListener.ofTimedEvents(requireNonNull(listener, "listener"), connection, selector);
        receiver.follow(this);
        try {
            if (lastEvent.isDone()
                    || ask(Call.JOB_SUBSCRIBE, request().put("receiver", receiver.address()))
                            .isEmpty()) {
                receiver.endHere();
            }
        } catch (ProblemException e) {
            // Without a connection, the listener gets its last event all the same.
            if (e.problem().code() != Problem.Code.DISCONNECTED) {
                receiver.close();
                throw e;
            }
        }
        return receiver;
    }

    @Override
    public CompletableFuture<Inspection> inspect() {
        return begin(Call.JOB_INSPECT, JobJson::inspection, new Inspection(List.of(), ENDED));
    }

    @Override
    public CompletableFuture<Stacks> stacks() {
        return begin(Call.JOB_STACKS, JobJson::stacks, Stacks.of(List.of(), ENDED));
    }

    private <T> CompletableFuture<T> begin(Call call, Function<JsonObject, T> reader, T ifEnded) {
        Optional<CompletableFuture<JsonObject>> begun =
                last == null ? connection.begin(call, request()) : Optional.empty();
        return begun.isPresent() ? begun.get().thenApply(reader) : CompletableFuture.completedFuture(ifEnded);
    }

    @Override
    public void signal(int signal) {
        signal(JobSpec.ALL_RANKS, signal);
    }

    @Override
    public void signal(int rank, int signal) {
        if (rank < JobSpec.ALL_RANKS) {
            throw new IllegalArgumentException(rank + " is not a rank");
        }
        order(Call.JOB_SIGNAL, requestWith(signal).put("rank", rank));
    }

    @Override
    public void warn(int signal) {
        order(Call.JOB_WARN, requestWith(signal));
    }

    @Override
    public void cancel(int signal) {
        order(Call.JOB_CANCEL, requestWith(signal));
    }

    /** Checks the signal here, since the DVM is not asked about a job that has ended. */
    private JsonObject requestWith(int signal) {
        if (signal < 1 || signal > Signals.LAST) {
            throw new IllegalArgumentException(signal + " is not a signal; they go from 1 to " + Signals.LAST);
        }
        return request().put("signal", signal);
    }
}
