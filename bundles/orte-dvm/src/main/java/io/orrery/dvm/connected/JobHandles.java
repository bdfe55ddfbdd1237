package io.orrery.dvm.connected;

import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.dvm.remote.JobSnapshot;
import io.orrery.dvm.remote.Message;
import io.orrery.dvm.remote.Peer;
import io.orrery.mca.Selector;
import io.orrery.support.json.JsonObject;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The jobs that the program has a handle for, until the DVM tells of their end. Confined to the connection's loop. */
final class JobHandles implements Receiver {
    private final Connection connection;
    private final Selector selector;
    private final Map<Integer, ConnectedJob> byId = new HashMap<>();

    JobHandles(Connection connection, Selector selector) {
        this.connection = connection;
        this.selector = selector;
    }

    /** Returns the job that an answer describes, with what was submitted if the job is new. */
    ConnectedJob adopt(Message answer, Optional<JobSpec> submitted) {
        JsonObject json = answer.json();
        JobSnapshot state = JobSnapshot.fromJson(json);
        ConnectedJob job = byId.computeIfAbsent(state.status().id(), id -> new ConnectedJob(id, connection, selector));
        submitted.filter(spec -> json.flag("is_new")).ifPresent(spec -> job.remember(spec.withoutStreams()));
        if (state.hasEnded()) {
            onEnded(state);
        }
        return job;
    }

    @Override
    public void onMessage(Peer.Incoming notice) {
        onEnded(JobSnapshot.fromJson(notice.body().json()));
    }

    private void onEnded(JobSnapshot state) {
        ConnectedJob job = byId.remove(state.status().id());
        if (job != null) {
            job.onEnded(state);
        }
    }

    @Override
    public void onDisconnected(Problem problem) {
        byId.values().forEach(job -> job.onDisconnected(problem));
        byId.clear();
    }
}
