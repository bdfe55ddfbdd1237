package io.orrery.protocol.wire;

import io.orrery.api.Inspection;
import io.orrery.api.JobComponent;
import io.orrery.api.Output;
import io.orrery.protocol.Numbers;
import io.orrery.protocol.RankStacks;
import io.orrery.protocol.Report;
import io.orrery.support.Ranges;
import io.orrery.wireup.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Converts the nodes' reports. */
public final class ReportCodec {
    private ReportCodec() {}

    public static Wire.Payload encode(Report report) {
        Wire.Report.Builder wire = Wire.Report.newBuilder().setJob(report.job());
        if (report instanceof Report.Wrote wrote && wrote.channel() == Output.Channel.STDOUT) {
            wire.setRank(wrote.rank()).setStdout(WireValues.bytes(wrote.bytes()));
        } else if (report instanceof Report.Wrote wrote) {
            wire.setRank(wrote.rank()).setStderr(WireValues.bytes(wrote.bytes()));
        } else if (report instanceof Report.Prepared prepared) {
            wire.setPrepared(encode(prepared));
        } else if (report instanceof Report.Stored) {
            wire.setStored(true);
        } else if (report instanceof Report.Started started) {
            Wire.Report.Started.Builder starts = Wire.Report.Started.newBuilder();
            started.ranks().forEach(starts::addRanks);
            started.pids().forEach(starts::addPids);
            wire.setStarted(starts);
        } else if (report instanceof Report.InputTaken taken) {
            wire.setInputTaken(taken.count());
        } else if (report instanceof Report.InputClosed closed) {
            wire.setInputClosed(closed.read());
        } else if (report instanceof Report.Waiting waiting) {
            wire.setWaiting(waiting.forPeers());
        } else if (report instanceof Report.StuckInFence stuck) {
            wire.setStuckInFence(stuck.fence());
        } else if (report instanceof Report.Exited exit) {
            Wire.Report.Exited.Builder exits = Wire.Report.Exited.newBuilder()
                    .setCode(exit.code())
                    .setSignal(exit.signal())
                    .setProgress(exit.progress().name())
                    .setFences(exit.fences());
            exit.ranks().forEach(exits::addRanks);
            wire.setExited(exits);
        } else if (report instanceof Report.Aborted abort) {
            wire.setRank(abort.rank()).setStatus(abort.status()).setAborted(WireValues.text(abort.message()));
        } else if (report instanceof Report.Warned warned) {
            wire.setWarned(WireValues.text(warned.message()));
        } else if (report instanceof Report.Logged logged) {
            wire.setLogged(WireValues.text(logged.text()));
        } else if (report instanceof Report.Failed failed) {
            wire.setStatus(failed.status()).setFailed(WireValues.problem(failed.problem()));
        } else if (report instanceof Report.Restarting restart) {
            wire.setRank(restart.rank())
                    .setRestarting(Wire.Report.Exited.newBuilder()
                            .setCode(restart.code())
                            .setSignal(restart.signal()));
        } else if (report instanceof Report.Signalled signalled) {
            wire.setSignalled(signalled.signal());
        } else if (report instanceof Report.Stalled) {
            wire.setStalled(true);
        } else if (report instanceof Report.Inspected inspected) {
            wire.setInspected(encode(inspected));
        } else if (report instanceof Report.StacksTaken taken) {
            wire.setStacks(encode(taken));
        } else if (report instanceof Report.Asked asked) {
            wire.setRank(asked.token()).setAsked(QuestionCodec.encode(asked.question()));
        } else if (report instanceof Report.PortsWanted wanted) {
            wire.setPortsWanted(
                    Wire.Ports.newBuilder().setPurpose(wanted.purpose()).setCount(wanted.count()));
        } else if (report instanceof Report.PortsClaimed claimed) {
            wire.setPortsClaimed(
                    Wire.Ports.newBuilder().setPurpose(claimed.purpose()).addAllPorts(claimed.refused()));
        } else if (report instanceof Report.Swapped swapped) {
            Wire.Report.Swapped.Builder outcome = Wire.Report.Swapped.newBuilder();
            swapped.failure().ifPresent(problem -> outcome.setFailure(WireValues.problem(problem)));
            wire.setSwapped(outcome);
        } else if (report instanceof Report.Drained) {
            wire.setDrained(true);
        } else {
            wire.setFinished(true);
        }
        return Wire.Payload.newBuilder().setReport(wire).build();
    }

    /** Returns the reports in a payload; none for one of another kind. They may be of several jobs. */
    public static List<Wire.Report> reportsIn(Wire.Payload payload) {
        return payload.hasReport()
                ? List.of(payload.getReport())
                : payload.getBatch().getReportsList();
    }

    public static Report decode(Wire.Report wire) {
        int job = wire.getJob();
        int rank = wire.getRank();
        Wire.Report.Started start = wire.getStarted();
        Wire.Report.Exited exit = wire.getExited();
        return switch (wire.getKindCase()) {
            case STDOUT -> new Report.Wrote(job, rank, Output.Channel.STDOUT, WireValues.buffer(wire.getStdout()));
            case STDERR -> new Report.Wrote(job, rank, Output.Channel.STDERR, WireValues.buffer(wire.getStderr()));
            case PREPARED -> decode(job, wire.getPrepared());
            case STORED -> new Report.Stored(job);
            case STARTED ->
                new Report.Started(
                        job,
                        Numbers.of(start.getRanksCount(), start::getRanks),
                        Numbers.of(start.getPidsCount(), start::getPids));
            case INPUT_TAKEN -> new Report.InputTaken(job, wire.getInputTaken());
            case INPUT_CLOSED -> new Report.InputClosed(job, wire.getInputClosed());
            case WAITING -> new Report.Waiting(job, wire.getWaiting());
            case STUCK_IN_FENCE -> new Report.StuckInFence(job, wire.getStuckInFence());
            case EXITED ->
                new Report.Exited(
                        job,
                        Numbers.of(exit.getRanksCount(), exit::getRanks),
                        exit.getCode(),
                        exit.getSignal(),
                        Inspection.Progress.valueOf(exit.getProgress()),
                        exit.getFences());
            case ABORTED -> new Report.Aborted(job, rank, wire.getStatus(), WireValues.text(wire.getAborted()));
            case WARNED -> new Report.Warned(job, WireValues.text(wire.getWarned()));
            case LOGGED -> new Report.Logged(job, WireValues.text(wire.getLogged()));
            case FAILED -> new Report.Failed(job, wire.getStatus(), WireValues.problem(wire.getFailed()));
            case RESTARTING ->
                new Report.Restarting(
                        job,
                        rank,
                        wire.getRestarting().getCode(),
                        wire.getRestarting().getSignal());
            case SIGNALLED -> new Report.Signalled(job, wire.getSignalled());
            case STALLED -> new Report.Stalled(job);
            case INSPECTED -> decode(job, wire.getInspected());
            case STACKS -> decode(job, wire.getStacks());
            case ASKED -> new Report.Asked(job, rank, QuestionCodec.decode(wire.getAsked()));
            case PORTS_WANTED ->
                new Report.PortsWanted(
                        job,
                        wire.getPortsWanted().getPurpose(),
                        wire.getPortsWanted().getCount());
            case PORTS_CLAIMED ->
                new Report.PortsClaimed(
                        job,
                        wire.getPortsClaimed().getPurpose(),
                        wire.getPortsClaimed().getPortsList());
            case SWAPPED ->
                new Report.Swapped(
                        wire.getSwapped().hasFailure()
                                ? Optional.of(
                                        WireValues.problem(wire.getSwapped().getFailure()))
                                : Optional.empty());
            case DRAINED -> new Report.Drained(job);
            case FINISHED -> new Report.Finished(job);
            case KIND_NOT_SET -> throw new IllegalArgumentException("a report of no kind");
        };
    }

    private static Wire.Report.Prepared encode(Report.Prepared prepared) {
        Wire.Report.Prepared.Builder wire = Wire.Report.Prepared.newBuilder().addAllDeclined(prepared.declined());
        for (JobComponent component : prepared.used()) {
            wire.addUsed(component.framework()).addUsed(component.name()).addUsed(component.version());
        }
        return wire.build();
    }

    private static Report.Prepared decode(int job, Wire.Report.Prepared wire) {
        var used = new ArrayList<JobComponent>();
        for (int i = 0; i + 2 < wire.getUsedCount(); i += 3) {
            used.add(JobComponent.of(wire.getUsed(i), wire.getUsed(i + 1), wire.getUsed(i + 2)));
        }
        return new Report.Prepared(job, List.copyOf(used), List.copyOf(wire.getDeclinedList()));
    }

    private static Wire.Inspected encode(Report.Inspected inspected) {
        Wire.Inspected.Builder wire = Wire.Inspected.newBuilder();
        for (Inspection.RankState rank : inspected.ranks()) {
            Wire.Inspected.Rank.Builder state = Wire.Inspected.Rank.newBuilder()
                    .setRank(rank.rank())
                    .setHost(rank.host())
                    .setPid(rank.pid())
                    .setActivity(rank.activity().name())
                    .setProgress(rank.progress().name());
            rank.samples()
                    .forEach(sample -> state.addSamples(sample.time().toEpochMilli())
                            .addSamples(sample.cpu().toMillis())
                            .addSamples(sample.residentBytes()));
            wire.addRanks(state);
        }
        inspected
                .waits()
                .forEach(wait -> wire.addWaits(Wire.Inspected.Wait.newBuilder()
                        .setWhat(WireValues.text(wait.what()))
                        .setMembers(Ranges.format(wait.members()))
                        .setArrived(Ranges.format(wait.arrived()))));
        return wire.build();
    }

    private static Report.Inspected decode(int job, Wire.Inspected wire) {
        return new Report.Inspected(
                job,
                wire.getRanksList().stream()
                        .map(rank -> new Inspection.RankState(
                                rank.getRank(),
                                rank.getHost(),
                                rank.getPid(),
                                Inspection.Activity.valueOf(rank.getActivity()),
                                Inspection.Progress.valueOf(rank.getProgress()),
                                IntStream.range(0, rank.getSamplesCount() / 3)
                                        .mapToObj(i -> new Inspection.Sample(
                                                Instant.ofEpochMilli(rank.getSamples(3 * i)),
                                                Duration.ofMillis(rank.getSamples(3 * i + 1)),
                                                rank.getSamples(3 * i + 2)))
                                        .toList()))
                        .toList(),
                wire.getWaitsList().stream()
                        .map(wait -> new Wait(
                                WireValues.text(wait.getWhat()),
                                Ranges.parse(wait.getMembers(), Integer.MAX_VALUE),
                                Ranges.parse(wait.getArrived(), Integer.MAX_VALUE)))
                        .toList());
    }

    private static Wire.Stacks encode(Report.StacksTaken taken) {
        Wire.Stacks.Builder wire = Wire.Stacks.newBuilder().setRound(taken.round());
        taken.stacks()
                .groups()
                .forEach((stack, ranks) -> wire.addGroups(Wire.Stacks.Group.newBuilder()
                        .setRanks(Ranges.format(ranks))
                        .addAllFrames(
                                stack.frames().stream().map(WireValues::text).toList())
                        .setFailure(WireValues.text(stack.failure()))));
        return wire.build();
    }

    private static Report.StacksTaken decode(int job, Wire.Stacks wire) {
        var stacks = new RankStacks();
        for (Wire.Stacks.Group group : wire.getGroupsList()) {
            stacks.add(
                    new RankStacks.Stack(
                            group.getFramesList().stream().map(WireValues::text).toList(),
                            WireValues.text(group.getFailure())),
                    Ranges.parse(group.getRanks(), Integer.MAX_VALUE));
        }
        return new Report.StacksTaken(job, wire.getRound(), stacks);
    }
}
