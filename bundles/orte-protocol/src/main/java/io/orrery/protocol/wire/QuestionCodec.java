package io.orrery.protocol.wire;

import com.google.protobuf.ByteString;
import io.orrery.api.Hosts;
import io.orrery.api.Output;
import io.orrery.api.Program;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Question;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Converts what wire-up components ask of the head, and its answers. */
final class QuestionCodec {
    private QuestionCodec() {}

    static Wire.Question encode(Question question) {
        Wire.Question.Builder wire = Wire.Question.newBuilder();
        if (question instanceof Question.Spawn spawn) {
            wire.setSpawn(Wire.Question.Spawn.newBuilder()
                    .addAllPrograms(IntStream.range(0, spawn.programs().size())
                            .mapToObj(i ->
                                    encode(spawn.programs().get(i), spawn.info().get(i)))
                            .toList())
                    .addAllHandover(WireValues.pairs(spawn.handover()))
                    .setMustJoin(spawn.mustJoin()));
        } else if (question instanceof Question.Publish publish) {
            wire.setName(WireValues.text(publish.name()))
                    .setValue(WireValues.bytes(publish.value()))
                    .setPublishOnce(publish.once());
        } else if (question instanceof Question.Lookup lookup) {
            wire.setName(WireValues.text(lookup.name()))
                    .setLookupMillis(TimeUnit.MILLISECONDS.convert(lookup.patience()));
        } else if (question instanceof Question.Unpublish unpublish) {
            wire.setName(WireValues.text(unpublish.name())).setUnpublish(true);
        } else if (question instanceof Question.Allgather gather) {
            wire.setName(WireValues.text(gather.channel()))
                    .setValue(WireValues.bytes(gather.contribution()))
                    .setAllgatherRanks(WireValues.bytes(gather.ranks().toByteArray()));
        } else if (question instanceof Question.Describe describe) {
            wire.setName(WireValues.text(describe.job())).setDescribe(true);
        } else if (question instanceof Question.Meet meet) {
            Wire.Question.Meet.Builder parties = Wire.Question.Meet.newBuilder().addAllRepresented(meet.represented());
            meet.ranks().forEach((job, ranks) -> parties.putRanks(job, WireValues.bytes(ranks.toByteArray())));
            wire.setName(WireValues.text(meet.tag()))
                    .setValue(WireValues.bytes(meet.contribution()))
                    .setMeet(parties);
        } else if (question instanceof Question.Print print) {
            wire.setName(WireValues.text(print.topic()))
                    .setValue(WireValues.text(print.text()))
                    .setPrint(Wire.Question.Print.newBuilder()
                            .setRank(print.rank())
                            .setStderr(print.channel() == Output.Channel.STDERR));
        } else if (question instanceof Question.Signal signal) {
            wire.setName(WireValues.text(signal.job()))
                    .setValue(WireValues.bytes(signal.ranks().toByteArray()))
                    .setSignal(signal.signal());
        } else if (question instanceof Question.ProcessIds ids) {
            wire.setName(WireValues.text(ids.job())).setProcessIds(true);
        } else {
            var send = (Question.Send) question;
            wire.setName(WireValues.text(send.job()))
                    .setValue(WireValues.bytes(send.message()))
                    .setSend(
                            Wire.Question.Send.newBuilder().setNode(send.node()).setChannel(send.channel()));
        }
        return wire.build();
    }

    static Question decode(Wire.Question wire) {
        String name = WireValues.text(wire.getName());
        ByteBuffer value = WireValues.buffer(wire.getValue());
        Wire.Question.Spawn spawn = wire.getSpawn();
        return switch (wire.getKindCase()) {
            case SPAWN ->
                new Question.Spawn(
                        spawn.getProgramsList().stream()
                                .map(QuestionCodec::decode)
                                .toList(),
                        spawn.getProgramsList().stream()
                                .map(program -> WireValues.map(program.getInfoList()))
                                .toList(),
                        WireValues.map(spawn.getHandoverList()),
                        spawn.getMustJoin());
            case PUBLISH_ONCE -> new Question.Publish(name, value, wire.getPublishOnce());
            case LOOKUP_MILLIS -> new Question.Lookup(name, Duration.ofMillis(wire.getLookupMillis()));
            case UNPUBLISH -> new Question.Unpublish(name);
            case ALLGATHER_RANKS ->
                new Question.Allgather(
                        name, BitSet.valueOf(wire.getAllgatherRanks().toByteArray()), value);
            case DESCRIBE -> new Question.Describe(name);
            case PRINT ->
                new Question.Print(
                        wire.getPrint().getRank(),
                        wire.getPrint().getStderr() ? Output.Channel.STDERR : Output.Channel.STDOUT,
                        WireValues.text(wire.getValue()),
                        name);
            case SIGNAL -> new Question.Signal(name, BitSet.valueOf(value), wire.getSignal());
            case PROCESS_IDS -> new Question.ProcessIds(name);
            case MEET ->
                new Question.Meet(
                        name,
                        wire.getMeet().getRanksMap().entrySet().stream()
                                .collect(Collectors.toMap(
                                        Map.Entry::getKey,
                                        ranks -> BitSet.valueOf(ranks.getValue().toByteArray()))),
                        Set.copyOf(wire.getMeet().getRepresentedList()),
                        value);
            case SEND ->
                new Question.Send(name, wire.getSend().getNode(), wire.getSend().getChannel(), value);
            case KIND_NOT_SET -> throw new IllegalArgumentException("a question of no kind");
        };
    }

    private static Wire.Question.Program encode(Program program, Map<String, String> info) {
        return Wire.Question.Program.newBuilder()
                .setCommand(WireValues.command(
                        new Launch.Command(program.command(), program.variables(), program.directory())))
                .setRanks(program.ranks())
                .addAllInfo(WireValues.pairs(info))
                .setHostList(WireValues.text(program.hosts().list()))
                .setHostFile(WireValues.text(program.hosts().file()))
                .build();
    }

    private static Program decode(Wire.Question.Program wire) {
        Launch.Command command = WireValues.command(wire.getCommand());
        Program program = Program.of(command.arguments())
                .withRanks(wire.getRanks())
                .withDirectory(command.directory())
                .withHosts(new Hosts(WireValues.text(wire.getHostList()), WireValues.text(wire.getHostFile())));
        for (Map.Entry<String, String> variable : command.variables().entrySet()) {
            program = program.withVariable(variable.getKey(), variable.getValue());
        }
        return program;
    }

    static Wire.Answer encode(Question.Answer answer) {
        Wire.Answer.Builder wire = Wire.Answer.newBuilder()
                .addAllValues(answer.values().stream().map(WireValues::bytes).toList());
        answer.failure().ifPresent(problem -> wire.setFailure(WireValues.problem(problem)));
        answer.job().ifPresent(job -> wire.setJob(WireValues.job(job)));
        return wire.build();
    }

    static Question.Answer decode(Wire.Answer wire) {
        return new Question.Answer(
                wire.hasFailure() ? Optional.of(WireValues.problem(wire.getFailure())) : Optional.empty(),
                wire.getValuesList().stream().map(ByteString::toByteArray).toList(),
                wire.hasJob() ? Optional.of(WireValues.job(wire.getJob())) : Optional.empty());
    }
}
