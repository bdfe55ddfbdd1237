package io.orrery.link;

import io.orrery.grpcomm.Contribution;
import io.orrery.link.mesh.Envelope;
import io.orrery.link.mesh.Signature;
import java.util.List;
import java.util.stream.IntStream;

/** Converts the mesh's envelopes. */
final class EnvelopeCodec {
    private EnvelopeCodec() {}

    static Wire.Frame encode(Envelope<Wire.Payload> envelope) {
        Wire.Envelope.Builder wire = Wire.Envelope.newBuilder()
                .setFrom(envelope.from())
                .setTo(envelope.to())
                .setXcast(envelope.xcast());
        if (envelope.body() instanceof Envelope.Payload<Wire.Payload> payload) {
            wire.setPayload(payload.payload());
        } else if (envelope.body() instanceof Envelope.Lost<Wire.Payload> lost) {
            wire.setLost(
                    Wire.Lost.newBuilder().setDaemon(lost.daemon()).setProblem(WireValues.problem(lost.problem())));
        } else if (envelope.body() instanceof Envelope.Gather<Wire.Payload> step) {
            Wire.Gather.Builder gather = Wire.Gather.newBuilder()
                    .setChannel(step.signature().channel())
                    .setCount(step.count())
                    .setAlgorithm(step.algorithm())
                    .setRound(step.round());
            step.signature().names().forEach(name -> gather.addNames(name.job()).addNames(name.rank()));
            step.contributions()
                    .forEach(given -> gather.addContributions(Wire.Gather.Contribution.newBuilder()
                            .setDaemon(given.daemon())
                            .setBytes(WireValues.bytes(given.bytes()))));
            wire.setGather(gather);
        }
        return Wire.Frame.newBuilder().setEnvelope(wire).build();
    }

    static Envelope<Wire.Payload> decode(Wire.Envelope wire) {
        Envelope.Body<Wire.Payload> body = switch (wire.getBodyCase()) {
            case GATHER -> decode(wire.getGather());
            case LOST ->
                new Envelope.Lost<>(
                        wire.getLost().getDaemon(),
                        WireValues.problem(wire.getLost().getProblem()));
            case PAYLOAD, BODY_NOT_SET -> new Envelope.Payload<>(wire.getPayload());
        };
        return new Envelope<>(wire.getFrom(), wire.getTo(), wire.getXcast(), body);
    }

    private static Envelope.Gather<Wire.Payload> decode(Wire.Gather wire) {
        List<Signature.Name> names = IntStream.range(0, wire.getNamesCount() / 2)
                .mapToObj(i -> new Signature.Name(wire.getNames(2 * i), wire.getNames(2 * i + 1)))
                .toList();
        return new Envelope.Gather<>(
                new Signature(wire.getChannel(), names),
                wire.getCount(),
                wire.getAlgorithm(),
                wire.getRound(),
                wire.getContributionsList().stream()
                        .map(given -> new Contribution(given.getDaemon(), WireValues.buffer(given.getBytes())))
                        .toList());
    }

    /** Returns whether a frame is a job's input or output, or must stay behind those. */
    static boolean isBulk(Wire.Frame frame) {
        Wire.Payload payload = frame.getEnvelope().getPayload();
        Wire.Report report = payload.getReport();
        return payload.getOrder().hasInput() || report.hasStdout() || report.hasStderr() || report.hasDrained();
    }
}
