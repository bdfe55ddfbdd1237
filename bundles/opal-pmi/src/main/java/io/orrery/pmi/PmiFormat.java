package io.orrery.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.LinkedHashMap;
import java.util.Map;

/** How each version of PMI writes a message. */
public enum PmiFormat {
    /** A line of {@code name=value} words. A value that may hold spaces comes last. A spawn has a line for each field. */
    V1 {
        @Override
        public byte[] encode(PmiMessage message) {
            var line = new StringBuilder("cmd=").append(message.command());
            for (Map.Entry<String, String> field : message.fields().entrySet()) {
                line.append(' ').append(field.getKey()).append('=').append(field.getValue());
            }
            return line.append('\n').toString().getBytes(ISO_8859_1);
        }

        @Override
        PmiMessage decode(String line) throws PmiException {
            var fields = new LinkedHashMap<String, String>();
            if (line.startsWith(LONG_COMMAND)) {
                for (String[] pair :
                        line.lines().map(field -> field.split("=", 2)).toList()) {
                    fields.put(pair[0], pair[pair.length - 1]);
                }
                return withCommand(fields, "mcmd", line);
            }
            for (int start = 0; start < line.length(); ) {
                int space = line.indexOf(' ', start);
                int end = space < 0 ? line.length() : space;
                int equals = line.indexOf('=', start);
                if (end > start) {
                    if (equals <= start || equals > end) {
                        throw new PmiException(PmiException.quote(line) + " is not a line of name=value words");
                    }
                    String name = line.substring(start, equals);
                    end = name.equals("value") || name.equals("message") || name.equals("error_msg")
                            ? line.length()
                            : end;
                    fields.put(name, line.substring(equals + 1, end));
                }
                start = end + 1;
            }
            return withCommand(fields, "cmd", line);
        }
    },

    /** A length of six characters, then {@code name=value;} pairs in which a semicolon is doubled. A spawn repeats its names for each program, so those of program N are read as {@code N.name}, from 1. */
    V2 {
        @Override
        public byte[] encode(PmiMessage message) {
            var body = new StringBuilder("cmd=").append(message.command()).append(';');
            for (Map.Entry<String, String> field : message.fields().entrySet()) {
                body.append(field.getKey())
                        .append('=')
                        .append(field.getValue().replace(";", ";;"))
                        .append(';');
            }
            String length = Integer.toString(body.length());
            return (length + " ".repeat(LENGTH_CHARACTERS - length.length()) + body).getBytes(ISO_8859_1);
        }

        @Override
        PmiMessage decode(String body) throws PmiException {
            var fields = new LinkedHashMap<String, String>();
            int programs = 0;
            for (int start = 0; start < body.length(); ) {
                int equals = body.indexOf('=', start);
                int end = body.indexOf(';', equals + 1);
                while (end >= 0 && body.startsWith(";;", end)) {
                    end = body.indexOf(';', end + 2);
                }
                if (equals <= start || end < 0) {
                    throw new PmiException(PmiException.quote(body) + " is not a list of name=value; pairs");
                }
                programs += body.startsWith("subcmd=", start) ? 1 : 0;
                fields.put(
                        (programs == 0 ? "" : programs + ".") + body.substring(start, equals),
                        body.substring(equals + 1, end).replace(";;", ";"));
                start = end + 1;
            }
            return withCommand(fields, "cmd", body);
        }
    };

    static final int LENGTH_CHARACTERS = 6;
    static final String LONG_COMMAND = "mcmd=";
    static final String END_OF_LONG_COMMAND = "\nendcmd\n";

    public abstract byte[] encode(PmiMessage message);

    abstract PmiMessage decode(String text) throws PmiException;

    private static PmiMessage withCommand(Map<String, String> fields, String name, String text) throws PmiException {
        String command = fields.remove(name);
        if (command == null) {
            throw new PmiException(PmiException.quote(text) + " names no command");
        }
        return new PmiMessage(command, fields);
    }
}
