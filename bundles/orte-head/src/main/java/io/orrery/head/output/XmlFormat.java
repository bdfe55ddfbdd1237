package io.orrery.head.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.api.Output;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/**
 * One element for each line, in ORTE's form. UTF-8 stays readable. Any other byte becomes the character of its
 * number, and a control character that XML forbids becomes its picture (U+2400 and on), so the document is
 * well-formed whatever the ranks print.
 */
final class XmlFormat implements LineFormat {
    static final String START = "<mpirun>\n";
    static final String END = "</mpirun>\n";

    private static final int CONTROL_PICTURES = 0x2400;

    private final CharsetDecoder decoder = UTF_8.newDecoder();
    /** The start of a character whose other bytes are still to come. */
    private byte[] unfinished = new byte[0];

    private String endTag = "";

    @Override
    public void begin(int rank, Output.Channel channel, OutputBuffer out) throws IOException {
        out.write("<" + TextFormat.nameOf(channel) + " rank=\"" + rank + "\">");
        endTag = "</" + TextFormat.nameOf(channel) + ">\n";
    }

    @Override
    public void append(byte[] bytes, int from, int to, OutputBuffer out) throws IOException {
        boolean endsLine = bytes[to - 1] == '\n';
        escape(
                ByteBuffer.allocate(unfinished.length + to - from)
                        .put(unfinished)
                        .put(bytes, from, to - from)
                        .flip(),
                endsLine,
                out);
        if (endsLine) {
            out.write(endTag);
        }
    }

    @Override
    public void cut(boolean moreFollows, OutputBuffer out) throws IOException {
        escape(ByteBuffer.wrap(unfinished), true, out);
        out.write(endTag);
    }

    @Override
    public boolean isVerbatim() {
        return false;
    }

    private void escape(ByteBuffer in, boolean last, OutputBuffer out) throws IOException {
        CharBuffer decoded = CharBuffer.allocate(in.remaining());
        var text = new StringBuilder();
        boolean malformed;
        do {
            malformed = decoder.reset().decode(in, decoded.clear(), last).isError();
            for (decoded.flip(); decoded.hasRemaining(); ) {
                escape(decoded.get(), text);
            }
            if (malformed) {
                text.append("&#").append(in.get() & 0xff).append(';');
            }
        } while (malformed);
        unfinished = new byte[in.remaining()];
        in.get(unfinished);
        out.write(text.toString());
    }

    private static void escape(char c, StringBuilder text) {
        switch (c) {
            case '<' -> text.append("&lt;");
            case '>' -> text.append("&gt;");
            case '&' -> text.append("&amp;");
            case '\t' -> text.append("&#009;");
            case '\n' -> text.append("&#010;");
            case '\r' -> text.append("&#013;");
            case '\uFFFE', '\uFFFF' -> text.append('\uFFFD');
            default -> text.append(c < ' ' ? (char) (CONTROL_PICTURES + c) : c);
        }
    }
}
