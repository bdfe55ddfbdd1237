package io.orrery.support.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object, to build or to read. Its text is one line of ASCII, so it also carries bytes that are not UTF-8 (see {@link io.orrery.base.RawText}). A getter
 * throws {@link IllegalArgumentException} if its field is missing or of another type.
 */
public final class JsonObject {
    private static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .build();

    private final Map<String, Object> fields = new LinkedHashMap<>();

    /** @throws IllegalArgumentException unless the text is one object */
    public static JsonObject parse(String text) {
        try (JsonParser json = FACTORY.createParser(text)) {
            if (json.nextToken() == JsonToken.START_OBJECT
                    && read(json) instanceof JsonObject object
                    && json.nextToken() == null) {
                return object;
            }
            throw new IllegalArgumentException("it is not one JSON object");
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("it is not JSON: " + e.getOriginalMessage(), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static @Nullable Object read(JsonParser json) throws IOException {
        return switch (json.currentToken()) {
            case START_OBJECT -> {
                var object = new JsonObject();
                for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                    json.nextToken();
                    object.put(name, read(json));
                }
                yield object;
            }
            case START_ARRAY -> {
                var items = new ArrayList<@Nullable Object>();
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    items.add(read(json));
                }
                yield items;
            }
            case VALUE_STRING -> json.getText();
            case VALUE_NUMBER_INT -> json.getLongValue();
            case VALUE_NUMBER_FLOAT -> json.getDoubleValue();
            case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
            default -> null;
        };
    }

    /** Returns an object with these fields. */
    public static JsonObject of(Map<String, ?> values) {
        var object = new JsonObject();
        values.forEach(object::put);
        return object;
    }

    /** Returns the word that stands for a constant: its name in lower case. */
    public static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** Adds a string, number, boolean, enum constant, object or collection of those. A null adds nothing. */
    public JsonObject put(String name, @Nullable Object value) {
        if (value != null) {
            fields.put(
                    name,
                    value instanceof Integer small
                            ? Long.valueOf(small)
                            : value instanceof Enum<?> constant ? word(constant) : value);
        }
        return this;
    }

    /** As {@link #put}, unless the value is the one that a reader assumes. */
    public JsonObject putUnless(Object assumed, String name, Object value) {
        return put(name, value.equals(assumed) ? null : value);
    }

    public void remove(String name) {
        fields.remove(name);
    }

    public boolean has(String name) {
        return fields.containsKey(name);
    }

    public Set<String> names() {
        return Collections.unmodifiableSet(fields.keySet());
    }

    public String text(String name) {
        return as(String.class, name, fields.get(name));
    }

    public String text(String name, String otherwise) {
        return has(name) ? text(name) : otherwise;
    }

    public long number(String name) {
        return as(Long.class, name, fields.get(name));
    }

    public int integer(String name) {
        return toInt(name, number(name));
    }

    public int integer(String name, int otherwise) {
        return has(name) ? integer(name) : otherwise;
    }

    /** A missing one is false. */
    public boolean flag(String name) {
        return has(name) && as(Boolean.class, name, fields.get(name));
    }

    public <E extends Enum<E>> E constant(String name, Class<E> type) {
        return Enum.valueOf(type, text(name).toUpperCase(Locale.ROOT));
    }

    /** A missing one is empty. */
    public JsonObject object(String name) {
        return has(name) ? as(JsonObject.class, name, fields.get(name)) : new JsonObject();
    }

    /** Returns the fields, which must all be strings. */
    public Map<String, String> toTexts() {
        var texts = new LinkedHashMap<String, String>();
        fields.keySet().forEach(name -> texts.put(name, text(name)));
        return texts;
    }

    /** A missing list is empty. */
    public List<String> texts(String name) {
        return list(String.class, name);
    }

    public List<Integer> integers(String name) {
        return list(Long.class, name).stream()
                .map(number -> toInt(name, number))
                .toList();
    }

    public List<JsonObject> objects(String name) {
        return list(JsonObject.class, name);
    }

    private <T> List<T> list(Class<T> type, String name) {
        List<?> items = has(name) ? as(List.class, name, fields.get(name)) : List.of();
        return items.stream().map(item -> as(type, name, item)).toList();
    }

    private static int toInt(String name, long number) {
        if (number != (int) number) {
            throw new IllegalArgumentException("'" + name + "' is too large");
        }
        return (int) number;
    }

    private static <T> T as(Class<T> type, String name, @Nullable Object value) {
        if (value == null || !type.isInstance(value)) {
            throw new IllegalArgumentException("'" + name + (value == null ? "' is missing" : "' has the wrong type"));
        }
        return type.cast(value);
    }

    @Override
    public String toString() {
        var text = new StringWriter();
        try (JsonGenerator json = FACTORY.createGenerator(text)) {
            write(this, json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static void write(@Nullable Object value, JsonGenerator json) throws IOException {
        if (value instanceof JsonObject object) {
            json.writeStartObject();
            for (Map.Entry<String, Object> field : object.fields.entrySet()) {
                json.writeFieldName(field.getKey());
                write(field.getValue(), json);
            }
            json.writeEndObject();
        } else if (value instanceof Collection<?> items) {
            json.writeStartArray();
            for (Object item : items) {
                write(item, json);
            }
            json.writeEndArray();
        } else {
            json.writeObject(value);
        }
    }
}
