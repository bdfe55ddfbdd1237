package io.orrery.dvm.session;

import io.orrery.api.Dvm;
import io.orrery.api.Hosts;
import io.orrery.base.RawText;
import io.orrery.dvm.remote.AsyncResult;
import io.orrery.dvm.remote.Call;
import io.orrery.dvm.remote.DvmJson;
import io.orrery.dvm.remote.JobJson;
import io.orrery.dvm.remote.Message;
import io.orrery.dvm.remote.Peer;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.support.json.JsonObject;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Serves one program. Its calls arrive on the loop and are made in the pool, since they may block. */
public final class Session {
    private final SessionHost host;
    private final Dvm dvm;
    private final Peer peer;
    private final Subscriptions subscriptions = new Subscriptions();
    private final SessionJobs jobs;

    /** The conduit's events go to the {@link #peer} from now on. */
    public Session(EventLoop loop, Conduit conduit, SessionHost host) {
        this.host = host;
        dvm = host.dvm();
        peer = new Peer(loop, conduit, Peer.Bounds.OF_DVM, call -> host.pool().execute(() -> serve(call)));
        jobs = new SessionJobs(host, peer, subscriptions);
        var unused = peer.gone().thenRunAsync(this::onGone, host.pool());
    }

    public Peer peer() {
        return peer;
    }

    /** For a DVM that has closed: hangs up once the program has been told how its jobs ended. */
    public void finish() {
        var unused = jobs.allTold().thenRun(peer::finish);
    }

    private void onGone() {
        subscriptions.closeAll();
        jobs.onGone();
    }

    private void serve(Peer.Incoming call) {
        try {
            Call kind = Call.at(call.address());
            JsonObject request = call.body().json();
            switch (kind) {
                case SUBMIT -> jobs.submit(request, call);
                case ATTACH -> jobs.attach(request.integer("id"), call);
                case STOP -> {
                    // The answer goes first, since stopping hangs up.
                    call.answer(Message.EMPTY);
                    host.stopDvm();
                }
                default ->
                    call.answer(request.has("job") ? jobs.serve(kind, request) : Message.of(serve(kind, request)));
            }
        } catch (RuntimeException | Error e) {
            call.fail(e);
        }
    }

    private JsonObject serve(Call kind, JsonObject request) {
        var answer = new JsonObject();
        switch (kind) {
            case NAME -> answer.put("name", dvm.name());
            case JOBS -> {
                var sender = new ItemSender(peer, request);
                dvm.jobs().forEach(job -> sender.send(Message.of(JobJson.write(job))));
            }
            case REASON_OF ->
                answer.put("reason", dvm.reasonOf(request.integer("id")).orElse(null));
            case EVENTS -> {
                var sender = new ItemSender(peer, request);
                dvm.events(request.number("since"), event -> sender.send(Message.of(event.toJson())));
            }
            case FOLLOW_EVENTS -> follow(request);
            case UNSUBSCRIBE -> subscriptions.close(request.integer("receiver"));
            case NODES ->
                answer.put("nodes", dvm.nodes().stream().map(DvmJson::write).toList());
            case COMPONENTS ->
                answer.put(
                        "components",
                        dvm.components().stream().map(DvmJson::write).toList());
            case NODE_DETAILS ->
                answer.put(
                        "nodes", dvm.nodeDetails().stream().map(DvmJson::write).toList());
            case ADD -> tellWhenDone(dvm.add(new Hosts(request.text("list"), request.text("file"))), request);
            case DRAIN -> tellWhenDone(dvm.drain(request.text("host")), request);
            case INSTALL -> dvm.install(RawText.resolve(Path.of("/"), request.text("jar")));
            case REMOVE -> dvm.remove(request.text("component"));

            default -> throw new IllegalArgumentException(kind + " needs a job");
        }
        return answer;
    }

    private void tellWhenDone(CompletableFuture<Void> change, JsonObject request) {
        AsyncResult.tell(change.thenApply(done -> new JsonObject()), peer, request);
    }

    private void follow(JsonObject request) {
        var sender = new ItemSender(peer, request);
        subscriptions.add(
                request.integer("receiver"),
                () -> dvm.subscribe(request.number("since"), event -> {
                    try {
                        sender.send(Message.of(event.toJson()));
                    } catch (CompletionException unwanted) {
                        // The program has left or unsubscribed, and the subscription is about to be closed.
                    }
                }));
    }
}
