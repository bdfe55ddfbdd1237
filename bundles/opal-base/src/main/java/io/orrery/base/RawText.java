package io.orrery.base;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Arguments, variables and paths are bytes to Linux, and strings in Orrery. These conversions lose nothing in either
 * direction, in any locale: UTF-8 becomes its characters, and any other byte {@code b} becomes the lone surrogate
 * {@code U+DC00 + b}.
 */
public final class RawText {
    /** Fillers and joiners that Unicode classes as letters, marks or symbols, though they show nothing. */
    private static final String BLANK_GLYPHS = "\u034F\u115F\u1160\u2800\u3164\uFE0E\uFE0F\uFFA0";

    private static final int ESCAPE_BASE = 0xDC00;

    private RawText() {}

    public static String decode(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        if (text.indexOf('\uFFFD') < 0) {
            return text;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer out = CharBuffer.allocate(bytes.length);
        while (decoder.decode(in, out, true).isError()) {
            out.put((char) (ESCAPE_BASE + (in.get() & 0xff)));
        }
        return out.flip().toString();
    }

    public static byte[] encode(String text) {
        ByteArrayOutputStream escaped = null;
        int start = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= ESCAPE_BASE + 0x80
                    && c <= ESCAPE_BASE + 0xff
                    && (i == 0 || !Character.isHighSurrogate(text.charAt(i - 1)))) {
                if (escaped == null) {
                    escaped = new ByteArrayOutputStream();
                }
                escaped.writeBytes(text.substring(start, i).getBytes(UTF_8));
                escaped.write(c - ESCAPE_BASE);
                start = i + 1;
            }
        }
        if (escaped == null) {
            return text.getBytes(UTF_8);
        }
        escaped.writeBytes(text.substring(start).getBytes(UTF_8));
        return escaped.toByteArray();
    }

    /** Returns the path with exactly these bytes, resolved against {@code directory} if it is relative. */
    public static Path resolve(Path directory, String name) {
        if (isAscii(name)) {
            return directory.resolve(name);
        }
        // Only a URI carries arbitrary bytes into a Path.
        var uri = new StringBuilder("file://");
        for (byte b : encode(name.startsWith("/") ? name : of(directory.toAbsolutePath()) + "/" + name)) {
            uri.append(b == '/' ? "/" : "%" + HexFormat.of().toHexDigits(b));
        }
        return Path.of(URI.create(uri.toString().replaceAll("(?<=[^:/])/{2,}", "/")));
    }

    /** Returns the text of an absolute path, with exactly its bytes. */
    public static String of(Path path) {
        String text = path.toString();
        if (isAscii(text) && text.indexOf('?') < 0) {
            return text;
        }
        String escaped = path.toUri().getRawPath().replace("+", "%2B");
        String exact = decode(URLDecoder.decode(escaped, ISO_8859_1).getBytes(ISO_8859_1));
        return exact.endsWith("/") ? exact.substring(0, exact.length() - 1) : exact;
    }

    /** Splits bytes in which each string ends in NUL, as in {@code /proc/self/cmdline}. */
    public static List<String> splitAtNul(byte[] bytes) {
        var strings = new ArrayList<String>();
        int start = 0;
        for (int i = 0; i < bytes.length; i++) {
            if (bytes[i] == 0) {
                strings.add(decode(Arrays.copyOfRange(bytes, start, i)));
                start = i + 1;
            }
        }
        return strings;
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) >= 0x80) {
                return false;
            }
        }
        return true;
    }

    /** Reads entries such as {@code NAME=VALUE}. Of two with one name the first counts, as for getenv. */
    public static Map<String, String> environment(Collection<String> entries) {
        var environment = new LinkedHashMap<String, String>();
        for (String entry : entries) {
            int equals = entry.indexOf('=');
            if (equals > 0) {
                environment.putIfAbsent(entry.substring(0, equals), entry.substring(equals + 1));
            }
        }
        return environment;
    }

    /**
     * Returns text for a message, with each character that cannot be seen as its code, such as {@code <U+200B>}. Spaces,
     * tabs and the ends of lines stay.
     */
    public static String visible(String text) {
        var shown = new StringBuilder(text.length());
        for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
            int character = text.codePointAt(at);
            if (isInvisible(character) && !text.startsWith("\r\n", at)) {
                shown.append(String.format("<U+%04X>", character));
            } else {
                shown.appendCodePoint(character);
            }
        }
        return shown.toString();
    }

    private static boolean isInvisible(int character) {
        return switch (Character.getType(character)) {
            case Character.CONTROL -> character != '\n' && character != '\t';
            case Character.SPACE_SEPARATOR -> character != ' ';
            case Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR -> true;
            default -> BLANK_GLYPHS.indexOf(character) >= 0;
        };
    }
}
