package io.orrery.dvm.connected;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Dvm;
import io.orrery.api.DvmEvent;
import io.orrery.api.EndReason;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.NodeDetails;
import io.orrery.api.NodeStatus;
import io.orrery.api.Subscription;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.dvm.protocol.DvmFinder;
import io.orrery.dvm.remote.Call;
import io.orrery.dvm.remote.DvmJson;
import io.orrery.dvm.remote.JobJson;
import io.orrery.mca.Inventory;
import io.orrery.mca.Selector;
import io.orrery.support.json.JsonObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A resident DVM that this program reaches through its socket, even if it runs in the same process. */
public final class ConnectedDvm implements Dvm {
    private final Connection connection;
    private final Selector selector;
    private final JobHandles jobs;
    private final String name;
    private volatile boolean stopped;

    /**
     * Takes over the socket.
     *
     * @param selector restores the settings that come with events
     * @throws ProblemException if the DVM does not accept
     */
    public ConnectedDvm(DvmFinder.Found dvm, Selector selector) {
        this.selector = selector;
        connection = new Connection(dvm);
        jobs = new JobHandles(connection, selector);
        connection.register(Call.ENDINGS, jobs);
        name = ask(Call.NAME, new JsonObject()).text("name");
    }

    /** Completes when the connection has ended, from either side. It does so on the loop, so its callbacks must not block. */
    public CompletableFuture<Void> disconnected() {
        return connection.ended();
    }

    private JsonObject ask(Call call, JsonObject request) {
        return connection.call(call, request).json();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Job submit(JobSpec spec) {
        var request = new JsonObject().put("spec", spec.toJson());
        Optional<JobStreams> streams =
                spec.isDetached() ? Optional.empty() : Optional.of(JobStreams.lend(spec, connection));
        Optional<JobListener> listener = spec.hasListener()
                ? Optional.of(JobListener.ofEvents(spec.listener(), connection, selector))
                : Optional.empty();
        streams.ifPresent(lent -> request.put("streams", lent.describe()));
        listener.ifPresent(receiver -> request.put("listener", receiver.address()));
        try {
            ConnectedJob job = connection.call(Call.SUBMIT, request, answer -> jobs.adopt(answer, Optional.of(spec)));
            streams.ifPresent(lent -> job.whenOver(ended -> lent.close()));
            listener.ifPresent(receiver -> receiver.follow(job));
            return job;
        } catch (RuntimeException refusal) {
            streams.ifPresent(JobStreams::withdraw);
            listener.ifPresent(JobListener::onRefused);
            throw refusal;
        }
    }

    @Override
    public Optional<Job> attach(int id) {
        return connection.call(
                Call.ATTACH,
                new JsonObject().put("id", id),
                answer -> answer.isEmpty() ? Optional.empty() : Optional.of(jobs.adopt(answer, Optional.empty())));
    }

    @Override
    public List<JobStatus> jobs() {
        var statuses = new ArrayList<JobStatus>();
        connection.collect(Call.JOBS, new JsonObject(), item -> statuses.add(JobJson.status(item.json())));
        return List.copyOf(statuses);
    }

    @Override
    public Optional<EndReason> reasonOf(int id) {
        return JobJson.reason(ask(Call.REASON_OF, new JsonObject().put("id", id)));
    }

    @Override
    public void events(long since, Consumer<DvmEvent> receiver) {
        requireNonNull(receiver, "receiver");
        connection.collect(
                Call.EVENTS,
                new JsonObject().put("since", since),
                item -> receiver.accept(DvmEvent.fromJson(item.text())));
    }

    @Override
    public Subscription subscribe(long since, Consumer<DvmEvent> listener) {
        return DvmListener.subscribe(since, requireNonNull(listener, "listener"), connection);
    }

    @Override
    public List<NodeStatus> nodes() {
        return ask(Call.NODES, new JsonObject()).objects("nodes").stream()
                .map(DvmJson::node)
                .toList();
    }

    @Override
    public List<NodeDetails> nodeDetails() {
        return ask(Call.NODE_DETAILS, new JsonObject()).objects("nodes").stream()
                .map(DvmJson::details)
                .toList();
    }

    @Override
    public CompletableFuture<Void> add(Hosts hosts) {
        return change(Call.ADD, new JsonObject().put("list", hosts.list()).put("file", hosts.file()));
    }

    @Override
    public CompletableFuture<Void> drain(String host) {
        return change(Call.DRAIN, new JsonObject().put("host", requireNonNull(host, "host")));
    }

    private CompletableFuture<Void> change(Call call, JsonObject request) {
        return connection.begin(call, request).orElseThrow().thenRun(() -> {});
    }

    @Override
    public List<Inventory.Installed> components() {
        return ask(Call.COMPONENTS, new JsonObject()).objects("components").stream()
                .map(DvmJson::component)
                .toList();
    }

    @Override
    public void install(Path jar) {
        connection.call(Call.INSTALL, new JsonObject().put("jar", RawText.of(jar.toAbsolutePath())));
    }

    @Override
    public void remove(String component) {
        connection.call(Call.REMOVE, new JsonObject().put("component", requireNonNull(component, "component")));
    }

    /** The DVM hangs up when its jobs are gone. */
    @Override
    public void stop() {
        if (!stopped) {
            connection.call(Call.STOP, new JsonObject());
            stopped = true;
        }
        connection.ended().join();
        connection.close();
    }

    @Override
    public void close() {
        connection.close();
    }
}
