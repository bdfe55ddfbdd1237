package io.orrery.link;

import com.google.protobuf.CodedInputStream;
import io.orrery.base.ProblemException;
import io.orrery.grpcomm.Contribution;
import io.orrery.headline.Headline;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.collectives.Signature;
import io.orrery.link.transport.Message;
import io.orrery.protocol.wire.OrderCodec;
import io.orrery.protocol.wire.Wire;
import io.orrery.protocol.wire.WireValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Converts the mesh's envelopes to a link's messages: a route, a body, and the body's attachments. */
final class EnvelopeCodec {
    /** A body that is ready to be written. It shares its attachments with the envelope. */
    record Encoding(Wire.Body body, List<byte[]> attachments) {}

    private EnvelopeCodec() {}

    static int jobOf(Envelope.Body<Wire.Payload> body) {
        if (body instanceof Envelope.Payload<Wire.Payload> carried) {
            Wire.Payload payload = carried.payload();
            return payload.hasOrder()
                    ? payload.getOrder().getJob()
                    : payload.getReport().getJob();
        } else if (body instanceof Envelope.Gather<Wire.Payload> step) {
            return step.signature().job();
        }
        return body instanceof Envelope.Direct<Wire.Payload> direct ? direct.job() : 0;
    }

    static Message.Kind kindOf(Envelope.Body<Wire.Payload> body) {
        if (!(body instanceof Envelope.Payload<Wire.Payload> carried)) {
            return body instanceof Envelope.Lost<Wire.Payload> ? Message.Kind.CONTROL : Message.Kind.DATA;
        }
        Wire.Order order = carried.payload().getOrder();
        Wire.Report report = carried.payload().getReport();
        // Drained says that all output has been sent, so it must stay behind that.
        if (order.hasInput() || report.hasStdout() || report.hasStderr() || report.hasDrained()) {
            return Message.Kind.STREAMS;
        }
        return order.hasStore() || order.hasAnswered() || order.hasDeliver() || report.hasAsked()
                ? Message.Kind.DATA
                : Message.Kind.CONTROL;
    }

    static byte[] routeOf(Envelope<Wire.Payload> envelope) {
        return Wire.Route.newBuilder()
                .setFrom(envelope.from())
                .setTo(envelope.to())
                .setXcast(envelope.xcast())
                .build()
                .toByteArray();
    }

    /** @throws ProblemException naming the limit, if it is too large */
    static Encoding encode(Envelope.Body<Wire.Payload> body) {
        Wire.Body.Builder wire = Wire.Body.newBuilder();
        var attachments = new ArrayList<byte[]>();
        if (body instanceof Envelope.Payload<Wire.Payload> carried) {
            requireWithinLimit(carried);
            wire.setPayload(carried.payload());
        } else if (body instanceof Envelope.Lost<Wire.Payload> lost) {
            wire.setLost(
                    Wire.Lost.newBuilder().setDaemon(lost.daemon()).setProblem(WireValues.problem(lost.problem())));
        } else if (body instanceof Envelope.Direct<Wire.Payload> direct) {
            wire.setDirect(Wire.Direct.newBuilder()
                    .setJob(direct.job())
                    .setFromNode(direct.fromNode())
                    .setChannel(direct.channel()));
            attachments.add(direct.bytes().array());
        } else if (body instanceof Envelope.Gather<Wire.Payload> step) {
            wire.setGather(encode(step));
            step.contributions().forEach(given -> attachments.add(given.bytes().array()));
        }
        Wire.Body built = wire.build();
        requireAtMost(Message.MAX_PART_MEBIBYTES, built.getSerializedSize());
        requireAtMost(
                Message.MAX_PART_MEBIBYTES,
                attachments.stream().mapToLong(bytes -> bytes.length).sum());
        return new Encoding(built, attachments);
    }

    /** @throws ProblemException naming the limit, if it is too large */
    static void requireWithinLimit(Envelope.Payload<Wire.Payload> body) {
        boolean isJobsControl = kindOf(body) == Message.Kind.CONTROL && jobOf(body) != 0;
        requireAtMost(
                isJobsControl ? OrderCodec.MAX_CONTROL_MEBIBYTES : Message.MAX_PART_MEBIBYTES,
                body.payload().getSerializedSize());
    }

    private static void requireAtMost(int mebibytes, long bytes) {
        if (bytes > (long) mebibytes << 20) {
            throw new ProblemException(
                    Headline.TOO_LARGE_TO_SEND.with("a message of the job", "between daemons"),
                    "it has " + bytes + " bytes, and the limit is " + mebibytes + " MiB",
                    "send bulk data over the program's own connections");
        }
    }

    private static Wire.Gather.Builder encode(Envelope.Gather<Wire.Payload> step) {
        Wire.Gather.Builder gather = Wire.Gather.newBuilder()
                .setChannel(step.signature().channel())
                .setCount(step.count())
                .setAlgorithm(step.algorithm())
                .setRound(step.round())
                .setSequence(step.sequence())
                .setJob(step.signature().job())
                .setRanks(WireValues.bytes(step.signature().ranks().toByteArray()));
        step.contributions().forEach(given -> gather.addContributors(given.daemon()));
        return gather;
    }

    /** Byte strings that are read from it point into the array, which saves a copy of all output. */
    static CodedInputStream withoutCopies(byte[] encoded) {
        CodedInputStream in = WireValues.bytes(encoded).newCodedInput();
        in.enableAliasing(true);
        return in;
    }

    static Envelope<Wire.Payload> decode(List<byte[]> parts) {
        try {
            Wire.Route route = Wire.Route.parseFrom(parts.get(0));
            CodedInputStream body = withoutCopies(parts.get(1));
            return new Envelope<>(
                    route.getFrom(),
                    route.getTo(),
                    route.getXcast(),
                    decode(Wire.Body.parseFrom(body), parts.subList(2, parts.size())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Envelope.Body<Wire.Payload> decode(Wire.Body wire, List<byte[]> attachments) {
        Wire.Direct direct = wire.getDirect();
        return switch (wire.getKindCase()) {
            case PAYLOAD -> new Envelope.Payload<>(wire.getPayload());
            case GATHER -> decode(wire.getGather(), attachments);
            case DIRECT ->
                new Envelope.Direct<>(
                        direct.getJob(),
                        direct.getFromNode(),
                        direct.getChannel(),
                        ByteBuffer.wrap(attachments.get(0)));
            case LOST ->
                new Envelope.Lost<>(
                        wire.getLost().getDaemon(),
                        WireValues.problem(wire.getLost().getProblem()));
            case KIND_NOT_SET -> throw new IllegalArgumentException("a message of no kind");
        };
    }

    private static Envelope.Gather<Wire.Payload> decode(Wire.Gather wire, List<byte[]> attachments) {
        return new Envelope.Gather<>(
                new Signature(
                        wire.getJob(),
                        wire.getChannel(),
                        BitSet.valueOf(wire.getRanks().toByteArray())),
                wire.getCount(),
                wire.getAlgorithm(),
                wire.getRound(),
                wire.getSequence(),
                IntStream.range(0, wire.getContributorsCount())
                        .mapToObj(i -> new Contribution(wire.getContributors(i), ByteBuffer.wrap(attachments.get(i))))
                        .toList());
    }
}
