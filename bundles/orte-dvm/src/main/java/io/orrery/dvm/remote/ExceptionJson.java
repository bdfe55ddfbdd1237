package io.orrery.dvm.remote;

import io.orrery.base.ProblemException;
import io.orrery.support.Advice;
import io.orrery.support.Problems;
import io.orrery.support.Reasons;
import io.orrery.support.json.JsonObject;
import io.orrery.support.json.ProblemJson;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;

/** An exception as JSON. The types that the API documents arrive as they are, and any other as an internal error. */
public final class ExceptionJson {
    private ExceptionJson() {}

    public static JsonObject write(Throwable wrapped) {
        Throwable failure = Problems.unwrap(wrapped);
        var json = new JsonObject();
        if (failure instanceof IllegalArgumentException) {
            return json.put("argument", String.valueOf(failure.getMessage()));
        }
        if (failure instanceof ClosedChannelException) {
            return json.put("closed", true);
        }
        if (failure instanceof IOException) {
            return json.put("stream", Reasons.of(failure));
        }
        return json.put("problem", ProblemJson.write(Problems.of(failure)));
    }

    public static Exception read(JsonObject json) {
        if (json.has("argument")) {
            return new IllegalArgumentException(json.text("argument"));
        }
        if (json.has("closed")) {
            return new ClosedChannelException();
        }
        if (json.has("stream")) {
            return new IOException(json.text("stream"));
        }
        return new ProblemException(
                Advice.FOR_PROGRAMS.reword(ProblemJson.read(json, "problem").orElseThrow()));
    }
}
