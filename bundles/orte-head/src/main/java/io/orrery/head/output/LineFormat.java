package io.orrery.head.output;

import io.orrery.api.Output;
import java.io.IOException;

/** How the lines of ranks appear in one destination. At most one line is open at a time. */
interface LineFormat {
    void begin(int rank, Output.Channel channel, OutputBuffer out) throws IOException;

    /** Continues the open line. Only the last byte can be a newline. */
    void append(byte[] bytes, int from, int to, OutputBuffer out) throws IOException;

    /** The open line ends without a newline of its own, because another must begin or because the job is over. */
    void cut(boolean moreFollows, OutputBuffer out) throws IOException;

    /** Returns whether lines appear exactly as they were written. */
    boolean isVerbatim();
}
