package io.orrery.dvm.remote;

import io.orrery.api.Output;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What the DVM asks of a job's streams in the program. The DVM waits for each answer, so a slow stream slows its job and nothing piles up between them.
 *
 * @param stream which one: for {@link Output.Raw} the rank, for {@link Output.PerRank} a number that the DVM gives it, and otherwise 0
 * @param number for {@link Action#OPEN} the rank, and for {@link Action#READ} the most bytes that are wanted
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record StreamCall(Action action, int stream, Output.Channel channel, int number, byte[] bytes) {
    /** What to do. */
    public enum Action {
        OPEN,
        /** Writes and flushes. */
        WRITE,
        CLOSE,
        /** Answered with no bytes at the end of the input. */
        READ,
        CLOSE_INPUT
    }

    /** Which kind of {@link Output} the program has. */
    public enum Shape {
        NONE,
        RAW,
        PER_RANK,
        MERGED,
        /** Both channels of the merged output lead to one stream. */
        MERGED_INTO_ONE
    }

    private static final int HEADER_BYTES = 2 + 2 * Integer.BYTES;

    public static StreamCall ofInput(Action action, int number) {
        return new StreamCall(action, 0, Output.Channel.STDOUT, number, new byte[0]);
    }

    @SuppressWarnings("EnumOrdinal") // Both sides are of one release.
    public Message encode() {
        return Message.of(ByteBuffer.allocate(HEADER_BYTES + bytes.length)
                .put((byte) action.ordinal())
                .putInt(stream)
                .put((byte) channel.ordinal())
                .putInt(number)
                .put(bytes)
                .array());
    }

    @SuppressWarnings("EnumOrdinal")
    public static StreamCall decode(Message message) {
        byte[] all = message.bytes();
        var header = ByteBuffer.wrap(all);
        return new StreamCall(
                Action.values()[header.get()],
                header.getInt(),
                Output.Channel.values()[header.get()],
                header.getInt(),
                Arrays.copyOfRange(all, HEADER_BYTES, all.length));
    }
}
