package io.orrery.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.command.Invocation;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Prints one JSON document, on one line. */
final class Json {
    interface Content {
        void write(JsonGenerator json) throws IOException;
    }

    private Json() {}

    /** The content writes the fields of the outermost object. */
    static void print(Invocation invocation, Content content) {
        write(invocation.out(), content);
    }

    static void write(OutputStream out, Content content) {
        try (JsonGenerator json =
                new JsonFactory().createGenerator(out).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)) {
            json.writeStartObject();
            content.write(json);
            json.writeEndObject();
            json.writeRaw('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
