package io.orrery.dvm.remote;

import io.orrery.base.RawText;
import io.orrery.support.json.JsonObject;

/** A JSON object, or bytes as they are. */
public final class Message {
    public static final Message EMPTY = new Message(new byte[0]);

    private final byte[] bytes;

    private Message(byte[] bytes) {
        this.bytes = bytes;
    }

    /** It keeps the array. */
    public static Message of(byte[] bytes) {
        return new Message(bytes);
    }

    public static Message of(JsonObject json) {
        return of(json.toString());
    }

    public static Message of(String text) {
        return new Message(RawText.encode(text));
    }

    public boolean isEmpty() {
        return bytes.length == 0;
    }

    public byte[] bytes() {
        return bytes;
    }

    public String text() {
        return RawText.decode(bytes);
    }

    /** Parses it, each time anew. */
    public JsonObject json() {
        return JsonObject.parse(text());
    }
}
