package io.orrery.pmi;

import io.orrery.base.RawText;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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

    private static final int MAX_BYTES = 2 * Commits.MAX_BYTES;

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
        var parts = new ArrayList<byte[]>(List.of(RawText.encode(kind)));
        texts.forEach(text -> parts.add(RawText.encode(text)));
        parts.addAll(blobs);
        int length = Integer.BYTES * (3 + numbers.size())
                + parts.stream().mapToInt(part -> Integer.BYTES + part.length).sum();
        ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + length)
                .putInt(length)
                .putInt(tag)
                .putInt(numbers.size())
                .putInt(texts.size());
        numbers.forEach(out::putInt);
        parts.forEach(part -> out.putInt(part.length).put(part));
        return out.array();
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
        private ByteBuffer part = ByteBuffer.allocate(Integer.BYTES);
        private boolean inBody;

        public List<NativeMessage> feed(byte[] bytes, int length) throws PmiException {
            var messages = new ArrayList<NativeMessage>();
            for (ByteBuffer in = ByteBuffer.wrap(bytes, 0, length); in.hasRemaining(); ) {
                int count = Math.min(part.remaining(), in.remaining());
                part.put(in.slice(in.position(), count));
                in.position(in.position() + count);
                if (!part.hasRemaining() && inBody) {
                    messages.add(decode(part.flip()));
                    expect(Integer.BYTES);
                } else if (!part.hasRemaining()) {
                    expect(part.getInt(0));
                }
            }
            return messages;
        }

        private void expect(int size) throws PmiException {
            if (size <= 0 || size > MAX_BYTES) {
                throw new PmiException("a message has " + size + " bytes, and the limit is " + MAX_BYTES);
            }
            part = ByteBuffer.allocate(size);
            inBody = !inBody;
        }
    }
}
