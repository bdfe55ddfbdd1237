package io.orrery.wireup.pmix;

import io.orrery.api.Output;
import io.orrery.base.RawText;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** Shows what ranks give to PMIx_Log, and tells which of it is Open MPI's help text, which many ranks may repeat. */
final class Logs {
    /** Help text stands between two rules, or is the report of a fatal MPI error. */
    private static final Pattern HELP = Pattern.compile("\\A-{70,}\n|\\*\\*\\* An error occurred");

    private static final int MAX_TOPIC_CHARACTERS = 2000;

    /** @param topic the same for texts that differ only in who gave them; empty if it is no help text */
    record Text(Output.Channel channel, String topic, String text) {}

    private Logs() {}

    static CompletableFuture<Control> show(WireupJob job, Control request) {
        List<Info> entries = request.info();
        List<Text> texts = entries.stream()
                .flatMap(entry -> read(entry, HostNames.here(job)).stream())
                .limit(Info.isSet(entries, "pmix.log.once") ? 1 : Long.MAX_VALUE)
                .toList();
        return Names.all(texts, text -> job.print(request.rank(), text.channel(), text.text(), text.topic()))
                .handle((done, failure) -> request.answer(
                        texts.isEmpty() || failure != null ? Status.NOT_SUPPORTED : Status.SUCCESS, List.of()));
    }

    static Optional<Text> read(Info entry, String host) {
        if (entry.key().equals("pmix.log.msg") && entry.type() == Info.BYTE_OBJECT) {
            // Open MPI 4 packs a file's name, a topic and the text.
            List<String> packed = packedStrings(entry.bytes());
            return packed.size() < 3
                    ? Optional.empty()
                    : Optional.of(
                            new Text(Output.Channel.STDERR, packed.get(0) + " / " + packed.get(1), packed.get(2)));
        }
        if (entry.type() != Info.STRING) {
            return Optional.empty();
        }
        String text = RawText.decode(entry.bytes());
        return switch (entry.key()) {
            case "pmix.log.stdout" -> Optional.of(new Text(Output.Channel.STDOUT, "", text));
            case "pmix.log.stderr" -> Optional.of(new Text(Output.Channel.STDERR, topicOf(text, host), text));
            default -> Optional.empty();
        };
    }

    /** Open MPI 5 names no topic, so the text stands for it, without the host and the numbers. */
    private static String topicOf(String text, String host) {
        if (!HELP.matcher(text).find()) {
            return "";
        }
        String topic = text.replaceAll("(?m)^\\[[^]\\s]+] ", "")
                .replaceAll("\\b" + Pattern.quote(host.split("\\.", 2)[0]) + "\\b", "#")
                .replaceAll("0x\\p{XDigit}+|\\d+", "#");
        return topic.substring(0, Math.min(topic.length(), MAX_TOPIC_CHARACTERS));
    }

    /** Each has its length in front, and ends in a NUL. What lies between them depends on how Open MPI was built. */
    private static List<String> packedStrings(byte[] packed) {
        var strings = new ArrayList<String>();
        ByteBuffer buffer = ByteBuffer.wrap(packed);
        int start = Integer.BYTES;
        while (start < packed.length) {
            int length = buffer.getInt(start - Integer.BYTES);
            if (length > 1
                    && length <= packed.length - start
                    && packed[start] != 0
                    && packed[start + length - 1] == 0) {
                strings.add(RawText.decode(Arrays.copyOfRange(packed, start, start + length - 1)));
                start += length + Integer.BYTES;
            } else {
                start++;
            }
        }
        return strings;
    }
}
