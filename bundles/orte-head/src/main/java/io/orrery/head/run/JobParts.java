package io.orrery.head.run;

import io.orrery.api.JobComponent;
import io.orrery.head.events.EventLog;
import io.orrery.head.events.EventSink;
import io.orrery.head.events.Notices;
import io.orrery.head.job.JobMachine;
import io.orrery.head.output.OutputPump;
import io.orrery.head.settings.JobSettings;
import io.orrery.linux.process.Limits;
import io.orrery.protocol.Question;
import io.orrery.support.JobGuard;
import io.orrery.wireup.Universe;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What all launches of one job share. */
record JobParts(
        JobGuard guard,
        JobMachine machine,
        EventSink events,
        Notices notices,
        OutputPump output,
        Optional<EventLog> log,
        Limits limits,
        boolean terminal,
        Callbacks callbacks) {
    /** What a launch asks of its job. */
    interface Callbacks {
        /** The result completes once the new ranks run. */
        CompletableFuture<Universe.OtherJob> spawn(JobSettings settings, Question.Spawn wish, Universe.OtherJob parent);

        void onWireupStalled();

        void onComponents(List<JobComponent> used);
    }
}
