package io.orrery.cli.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.command.Invocation;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** Prints one JSON document, on one line. */
public final class Json {
    public interface Content {
        void write(JsonGenerator json) throws IOException;
    }

    private Json() {}

    /** The content writes the fields of the outermost object. */
    public static void print(Invocation invocation, Content content) {
        write(invocation.out(), content);
    }

    public static void write(OutputStream out, Content content) {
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

    public interface Fields<T> {
        void write(T item) throws IOException;
    }

    /** Writes a field whose value is an array, with an object for each item. */
    public static <T> void objects(JsonGenerator json, String field, List<T> items, Fields<T> fields)
            throws IOException {
        json.writeArrayFieldStart(field);
        for (T item : items) {
            json.writeStartObject();
            fields.write(item);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    /** Writes a field whose value is an array of strings. */
    public static void strings(JsonGenerator json, String field, List<String> items) throws IOException {
        json.writeFieldName(field);
        json.writeArray(items.toArray(String[]::new), 0, items.size());
    }
}
