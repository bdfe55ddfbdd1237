package io.orrery.pmi;

import java.util.LinkedHashMap;
import java.util.Map;

/** A request or a reply of PMI-1 or PMI-2. Each character stands for one byte. */
public record PmiMessage(String command, Map<String, String> fields) {
    /** Returns a message of alternating names and values. */
    public static PmiMessage of(String command, Object... namesAndValues) {
        var fields = new LinkedHashMap<String, String>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            fields.put(namesAndValues[i].toString(), namesAndValues[i + 1].toString());
        }
        return new PmiMessage(command, fields);
    }

    public String require(String name) throws PmiException {
        String value = fields.get(name);
        if (value == null) {
            throw new PmiException(PmiException.quote(command) + " lacks its field '" + name + "'");
        }
        return value;
    }

    public int requireInt(String name) throws PmiException {
        String value = require(name);
        try {
            return Integer.parseInt(value.strip());
        } catch (NumberFormatException e) {
            throw new PmiException("the field '" + name + "' is " + PmiException.quote(value) + ", not a number");
        }
    }

    public String optional(String name) {
        return fields.getOrDefault(name, "");
    }
}
