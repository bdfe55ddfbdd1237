package io.orrery.wireup.pmi;

import io.orrery.pmi.PmiException;
import io.orrery.pmi.PmiFormat;
import io.orrery.pmi.PmiMessage;
import io.orrery.pmi.PmiReader;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;

/** Keys and values between the nodes of a job, as PMI-2 messages, whose framing any text survives. */
final class PairCodec {
    private PairCodec() {}

    static byte[] encode(List<PmiMessage> messages) {
        var bytes = new ByteArrayOutputStream();
        messages.forEach(message -> bytes.writeBytes(PmiFormat.V2.encode(message)));
        return bytes.toByteArray();
    }

    static List<PmiMessage> decode(byte[] bytes) {
        var reader = new PmiReader();
        reader.feed(bytes);
        var messages = new ArrayList<PmiMessage>();
        try {
            for (PmiMessage message = reader.next(PmiFormat.V2); message != null; message = reader.next(PmiFormat.V2)) {
                messages.add(message);
            }
        } catch (PmiException e) {
            throw new IllegalStateException("another node sent what this one would not", e);
        }
        return messages;
    }
}
