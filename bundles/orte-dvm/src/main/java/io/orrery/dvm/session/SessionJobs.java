package io.orrery.dvm.session;

import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.api.Signal;
import io.orrery.dvm.remote.AsyncResult;
import io.orrery.dvm.remote.Call;
import io.orrery.dvm.remote.EventJson;
import io.orrery.dvm.remote.JobJson;
import io.orrery.dvm.remote.JobSnapshot;
import io.orrery.dvm.remote.Message;
import io.orrery.dvm.remote.Peer;
import io.orrery.support.json.JsonObject;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The jobs that a program has submitted or attached to. Each is kept until the program has been told its last state, so the program's handle stays good
 * when the job leaves the DVM's history. Safe from any thread.
 */
final class SessionJobs {
    private final SessionHost host;
    private final Peer peer;
    private final Subscriptions subscriptions;
    private final Map<Integer, Watched> watched = new HashMap<>();

    /** Those that use the program's streams, and so end with the connection. */
    private final Set<Job> dependent = ConcurrentHashMap.newKeySet();

    private record Watched(Job job, CompletableFuture<Void> told) {}

    SessionJobs(SessionHost host, Peer peer, Subscriptions subscriptions) {
        this.host = host;
        this.peer = peer;
        this.subscriptions = subscriptions;
    }

    void submit(JsonObject request, Peer.Incoming call) {
        JobSpec.Builder builder = JobSpec.fromJson(request.text("spec")).toBuilder();
        if (request.has("streams")) {
            new ProgramStreams(peer, request.object("streams")).lendTo(builder);
        }
        if (request.has("listener")) {
            int receiver = request.integer("listener");
            builder.listener(event -> {
                if (!peer.gone().isDone()) {
                    peer.tell(receiver, Message.of(EventJson.write(event)));
                }
            });
        }
        JobSpec spec = builder.build();
        Job job = host.submit(spec, peer.gone());
        boolean isNew = isMadeFrom(spec, job);
        if (isNew && !spec.isDetached()) {
            endWithConnection(job);
        }
        answerWith(job, isNew, call);
    }

    /**
     * Returns false if the job's key was known, so that submitting has returned an earlier job. That one's spec may be
     * equal to ours, so only the identity of the objects tells.
     */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isMadeFrom(JobSpec spec, Job job) {
        return spec.key().isEmpty()
                || job.spec()
                        .filter(kept ->
                                kept.programs().get(0) == spec.programs().get(0))
                        .isPresent();
    }

    void attach(int id, Peer.Incoming call) {
        host.dvm().attach(id).ifPresentOrElse(job -> answerWith(job, false, call), () -> call.answer(Message.EMPTY));
    }

    private void endWithConnection(Job job) {
        dependent.add(job);
        var unused = job.result().thenRun(() -> dependent.remove(job));
        if (peer.gone().isDone()) {
            kill(job);
        }
    }

    /** Cancelling twice skips the grace period, as when {@code orrery submit} is killed. */
    private static void kill(Job job) {
        job.cancel(Signal.KILL);
        job.cancel(Signal.KILL);
    }

    void onGone() {
        dependent.forEach(SessionJobs::kill);
        synchronized (this) {
            watched.values().forEach(job -> job.told().complete(null));
            watched.clear();
        }
    }

    /** Unless the answer says that the job has ended, a notice that does will follow it. */
    private void answerWith(Job job, boolean isNew, Peer.Incoming call) {
        JobSnapshot state = JobSnapshot.of(job);
        Message answer = Message.of(state.toJson().put("is_new", isNew));
        var entry = new Watched(job, new CompletableFuture<>());
        synchronized (this) {
            call.answer(answer);
            if (state.hasEnded() || watched.putIfAbsent(job.id(), entry) != null) {
                return;
            }
        }
        var unused = job.result().thenRunAsync(() -> tellEnded(entry), host.pool());
    }

    private void tellEnded(Watched entry) {
        Message state = Message.of(JobSnapshot.of(entry.job()).toJson());
        synchronized (this) {
            peer.tell(Call.ENDINGS, state);
            watched.remove(entry.job().id());
        }
        entry.told().complete(null);
    }

    synchronized CompletableFuture<Void> allTold() {
        return CompletableFuture.allOf(
                watched.values().stream().map(Watched::told).toArray(CompletableFuture<?>[]::new));
    }

    /** The answer is empty if the job is no longer known, which means that the program has been told of its end. */
    Message serve(Call kind, JsonObject request) {
        int id = request.integer("job");
        Watched entry;
        synchronized (this) {
            entry = watched.get(id);
        }
        return (entry == null ? host.dvm().attach(id) : Optional.of(entry.job()))
                .map(job -> Message.of(serve(kind, job, request)))
                .orElse(Message.EMPTY);
    }

    private JsonObject serve(Call kind, Job job, JsonObject request) {
        var answer = new JsonObject();
        switch (kind) {
            case JOB_STATE -> answer.put("state", JobSnapshot.of(job).toJson());
            case JOB_SPEC -> answer.put("spec", job.spec().map(JobSpec::toJson).orElse(null));
            case JOB_TASKS ->
                job.tasks().ifPresent(tasks -> {
                    var sender = new ItemSender(peer, request);
                    tasks.failures().forEach(failure -> sender.send(Message.of(JobJson.write(failure))));
                    answer.put("tasks", JobJson.counts(tasks));
                });
            case JOB_HOLD -> job.hold();
            case JOB_RELEASE -> job.release();
            case JOB_SUBSCRIBE -> subscribe(job, request.integer("receiver"));
            case JOB_INSPECT -> AsyncResult.tell(job.inspect().thenApply(JobJson::write), peer, request);
            case JOB_STACKS -> AsyncResult.tell(job.stacks().thenApply(JobJson::write), peer, request);
            case JOB_SIGNAL -> job.signal(request.integer("rank"), request.integer("signal"));
            case JOB_WARN -> job.warn(request.integer("signal"));
            case JOB_CANCEL -> job.cancel(request.integer("signal"));
            default -> throw new IllegalArgumentException(kind + " is not about one job");
        }
        return answer;
    }

    private void subscribe(Job job, int receiver) {
        subscriptions.add(
                receiver,
                () -> job.subscribe(timed -> {
                    peer.tell(receiver, Message.of(EventJson.write(timed)));
                    if (timed.event() instanceof JobEvent.Ended) {
                        subscriptions.close(receiver);
                    }
                }));
    }
}
