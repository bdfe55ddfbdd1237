package io.orrery.pmi;

import io.orrery.base.RawText;
import io.orrery.support.Frames;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/**
 * A message of Orrery's own protocol, between a Java rank and its node or between two nodes. A rank and its daemon
 * can be of different releases, so kinds may be added, and nothing here may change.
 *
 * @param tag a reply repeats that of its request
 */
public record NativeMessage(String kind, int tag, List<Integer> numbers, List<String> texts, List<byte[]> blobs) {
    public static final String HELLO = "hello";
    public static final String FENCE = "fence";
    public static final String FETCH = "fetch";
    public static final String PUBLISH = "publish";
    public static final String LOOKUP = "lookup";
    public static final String UNPUBLISH = "unpublish";
    public static final String ABORT = "abort";
    public static final String FINALIZE = "finalize";
    public static final String DONE = "done";

    /** A reply whose text says why the request failed. */
    public static final String REFUSED = "refused";

    private static final int MAX_MEBIBYTES = 2 * (Commits.MAX_BYTES >> 20);

    public static NativeMessage ofTexts(String kind, int tag, String... texts) {
        return new NativeMessage(kind, tag, List.of(), List.of(texts), List.of());
    }

    public static NativeMessage ofNumbers(String kind, int tag, Integer... numbers) {
        return new NativeMessage(kind, tag, List.of(numbers), List.of(), List.of());
    }

    public NativeMessage withBlobs(List<byte[]> others) {
        return new NativeMessage(kind, tag, numbers, texts, others);
    }

    public NativeMessage withTag(int other) {
        return new NativeMessage(kind, other, numbers, texts, blobs);
    }

    public byte[] encode() {
        return Frames.flatten(encodeSharingBlobs());
    }

    /** Returns the arrays to write, in order. A large blob is one of them, and is not copied. */
    @SuppressWarnings("ByteBufferBackingArray") // A frame wraps a whole array.
    public List<byte[]> encodeSharingBlobs() {
        var parts = new ArrayList<byte[]>(List.of(RawText.encode(kind)));
        texts.forEach(text -> parts.add(RawText.encode(text)));
        parts.addAll(blobs);
        int fixed = Integer.BYTES * (3 + numbers.size());
        ByteBuffer start = Frames.start(
                        fixed
                                + parts.stream()
                                        .mapToInt(part -> Integer.BYTES + part.length)
                                        .sum(),
                        fixed)
                .putInt(tag)
                .putInt(numbers.size())
                .putInt(texts.size());
        numbers.forEach(start::putInt);
        return Frames.join(start.array(), parts);
    }

    private static NativeMessage decode(ByteBuffer in) throws PmiException {
        try {
            int tag = in.getInt();
            int numberCount = in.getInt();
            int textCount = in.getInt();
            List<Integer> numbers =
                    Stream.generate(in::getInt).limit(numberCount).toList();
            var parts = new ArrayList<byte[]>();
            while (in.hasRemaining()) {
                int length = Objects.checkIndex(in.getInt(), in.remaining() + 1);
                parts.add(new byte[length]);
                in.get(parts.get(parts.size() - 1));
            }
            return new NativeMessage(
                    RawText.decode(parts.get(0)),
                    tag,
                    numbers,
                    parts.subList(1, 1 + textCount).stream()
                            .map(RawText::decode)
                            .toList(),
                    parts.subList(1 + textCount, parts.size()));
        } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw new PmiException("a message is malformed");
        }
    }

    /** Cuts a stream into messages, however it arrives. */
    public static final class Reader {
        private final Frames.Reader frames = new Frames.Reader(MAX_MEBIBYTES);
        private final IntConsumer memory;

        /** The size of the message that is arriving, or -1 between two. */
        private int held = -1;

        public Reader() {
            this(bytes -> {});
        }

        /** @param memory is told a message's size before it is taken in, and minus that once it is whole. It may throw. */
        public Reader(IntConsumer memory) {
            this.memory = memory;
        }

        public List<NativeMessage> feed(byte[] bytes, int length) throws PmiException {
            var messages = new ArrayList<NativeMessage>();
            try {
                for (ByteBuffer in = ByteBuffer.wrap(bytes, 0, length); in.hasRemaining(); ) {
                    int size = frames.nextLength(in);
                    if (held < 0 && size >= 0) {
                        memory.accept(size);
                        held = size;
                    }
                    byte[] body = frames.next(in);
                    if (body != null) {
                        memory.accept(-held);
                        held = -1;
                        messages.add(decode(ByteBuffer.wrap(body)));
                    }
                }
            } catch (Frames.TooLongException e) {
                throw new PmiException(String.valueOf(e.getMessage()));
            }
            return messages;
        }
    }
}
