package io.orrery.link;

import io.orrery.grpcomm.Contribution;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.collectives.Signature;
import io.orrery.link.transport.Link;
import io.orrery.protocol.wire.Wire;
import io.orrery.protocol.wire.WireValues;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts the mesh's envelopes. A body that goes to one child after another is encoded once, so that a daemon holds
 * one copy of a fence's data and not one for each child. Confined to the event loop.
 */
public final class EnvelopeCodec {
    private final Executor loop;
    private Envelope.@Nullable Body<Wire.Payload> lastBody;
    private byte[] lastBytes = new byte[0];

    public EnvelopeCodec(Executor loop) {
        this.loop = loop;
    }

    public Link.Outgoing encode(Envelope<Wire.Payload> envelope) {
        if (lastBody == null) {
            loop.execute(this::forget);
        }
        if (envelope.body() != lastBody) {
            lastBody = envelope.body();
            lastBytes = encode(envelope.body()).toByteArray();
        }
        Wire.Envelope.Builder address = Wire.Envelope.newBuilder()
                .setFrom(envelope.from())
                .setTo(envelope.to())
                .setXcast(envelope.xcast());
        return new Link.Outgoing(
                Wire.Frame.newBuilder().setEnvelope(address).build(),
                lastBytes,
                envelope.body() instanceof Envelope.Payload<Wire.Payload> body && isBulk(body.payload()));
    }

    private void forget() {
        lastBody = null;
        lastBytes = new byte[0];
    }

    private static Wire.Frame encode(Envelope.Body<Wire.Payload> body) {
        Wire.Envelope.Builder wire = Wire.Envelope.newBuilder();
        if (body instanceof Envelope.Payload<Wire.Payload> payload) {
            wire.setPayload(payload.payload());
        } else if (body instanceof Envelope.Lost<Wire.Payload> lost) {
            wire.setLost(
                    Wire.Lost.newBuilder().setDaemon(lost.daemon()).setProblem(WireValues.problem(lost.problem())));
        } else if (body instanceof Envelope.Gather<Wire.Payload> step) {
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

    public static Envelope<Wire.Payload> decode(Wire.Envelope wire) {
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

    /** Returns whether it is a job's input or output, or must stay behind those. */
    private static boolean isBulk(Wire.Payload payload) {
        Wire.Report report = payload.getReport();
        return payload.getOrder().hasInput() || report.hasStdout() || report.hasStderr() || report.hasDrained();
    }
}
