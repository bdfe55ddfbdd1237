package io.orrery.head.output;

import io.orrery.api.Output;
import java.io.IOException;

/** Finds the ends of lines, and writes bytes in a format line by line. */
final class Lines {
    private Lines() {}

    /** Returns the index after the last newline, or 0. */
    static int endOfLast(byte[] bytes, int length) {
        int end = length;
        while (end > 0 && bytes[end - 1] != '\n') {
            end--;
        }
        return end;
    }

    /** @param atLineStart whether no line is open */
    static void write(
            LineFormat format,
            int rank,
            Output.Channel channel,
            byte[] bytes,
            int length,
            boolean atLineStart,
            OutputBuffer out)
            throws IOException {
        if (format.isVerbatim()) {
            out.write(bytes, 0, length);
            return;
        }
        var ends = new LineEnds(bytes, length);
        for (int start = 0, end; start < length; start = end) {
            end = ends.next();
            if (start > 0 || atLineStart) {
                format.begin(rank, channel, out);
            }
            format.append(bytes, start, end, out);
        }
    }
}
