package io.orrery.link;

import io.orrery.api.Output;
import io.orrery.daemon.Report;

/** Converts the nodes' reports. */
final class ReportCodec {
    private ReportCodec() {}

    static Wire.Payload encode(Report report) {
        Wire.Report.Builder wire = Wire.Report.newBuilder().setJob(report.job());
        if (report instanceof Report.Wrote wrote && wrote.channel() == Output.Channel.STDOUT) {
            wire.setRank(wrote.rank()).setStdout(WireValues.bytes(wrote.bytes()));
        } else if (report instanceof Report.Wrote wrote) {
            wire.setRank(wrote.rank()).setStderr(WireValues.bytes(wrote.bytes()));
        } else if (report instanceof Report.Prepared) {
            wire.setPrepared(true);
        } else if (report instanceof Report.Started started) {
            wire.setRank(started.rank()).setStarted(started.pid());
        } else if (report instanceof Report.InputTaken taken) {
            wire.setInputTaken(taken.count());
        } else if (report instanceof Report.InputClosed) {
            wire.setInputClosed(true);
        } else if (report instanceof Report.Waiting waiting) {
            wire.setWaiting(waiting.forPeers());
        } else if (report instanceof Report.StuckInFence stuck) {
            wire.setStuckInFence(stuck.fence());
        } else if (report instanceof Report.Exited exit) {
            wire.setRank(exit.rank())
                    .setExited(Wire.Report.Exited.newBuilder()
                            .setCode(exit.code())
                            .setSignal(exit.signal())
                            .setProgress(exit.progress().name())
                            .setFences(exit.fences()));
        } else if (report instanceof Report.Aborted abort) {
            wire.setRank(abort.rank()).setStatus(abort.status()).setAborted(WireValues.text(abort.message()));
        } else if (report instanceof Report.Warned warned) {
            wire.setWarned(WireValues.text(warned.message()));
        } else if (report instanceof Report.Failed failed) {
            wire.setStatus(failed.status()).setFailed(WireValues.problem(failed.problem()));
        } else if (report instanceof Report.Drained) {
            wire.setDrained(true);
        } else {
            wire.setFinished(true);
        }
        return Wire.Payload.newBuilder().setReport(wire).build();
    }

    static Report decode(Wire.Report wire) {
        int job = wire.getJob();
        int rank = wire.getRank();
        Wire.Report.Exited exit = wire.getExited();
        return switch (wire.getKindCase()) {
            case STDOUT -> new Report.Wrote(job, rank, Output.Channel.STDOUT, WireValues.buffer(wire.getStdout()));
            case STDERR -> new Report.Wrote(job, rank, Output.Channel.STDERR, WireValues.buffer(wire.getStderr()));
            case PREPARED -> new Report.Prepared(job);
            case STARTED -> new Report.Started(job, rank, wire.getStarted());
            case INPUT_TAKEN -> new Report.InputTaken(job, wire.getInputTaken());
            case INPUT_CLOSED -> new Report.InputClosed(job);
            case WAITING -> new Report.Waiting(job, wire.getWaiting());
            case STUCK_IN_FENCE -> new Report.StuckInFence(job, wire.getStuckInFence());
            case EXITED ->
                new Report.Exited(
                        job,
                        rank,
                        exit.getCode(),
                        exit.getSignal(),
                        Report.Progress.valueOf(exit.getProgress()),
                        exit.getFences());
            case ABORTED -> new Report.Aborted(job, rank, wire.getStatus(), WireValues.text(wire.getAborted()));
            case WARNED -> new Report.Warned(job, WireValues.text(wire.getWarned()));
            case FAILED -> new Report.Failed(job, wire.getStatus(), WireValues.problem(wire.getFailed()));
            case DRAINED -> new Report.Drained(job);
            case FINISHED -> new Report.Finished(job);
            case KIND_NOT_SET -> throw new IllegalArgumentException("a report of no kind");
        };
    }
}
