package io.orrery.head.output;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.orrery.api.Output;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;

/** Plain lines, behind ORTE's tag and timestamp if those are asked for. */
final class TextFormat implements LineFormat {
    private final int job;
    private final boolean tagged;
    private final Optional<Clock> clock;
    private byte[] prefix = new byte[0];
    private int prefixRank = -1;
    private Output.Channel prefixChannel = Output.Channel.STDOUT;
    private long prefixSecond;

    TextFormat(int job, boolean tagged, Optional<Clock> clock) {
        this.job = job;
        this.tagged = tagged;
        this.clock = clock;
    }

    @Override
    public void begin(int rank, Output.Channel channel, OutputBuffer out) throws IOException {
        if (isVerbatim()) {
            return;
        }
        long second = clock.isPresent() ? clock.get().millis() / 1000 : 0;
        if (rank != prefixRank || channel != prefixChannel || second != prefixSecond) {
            // As C's ctime writes it.
            String time = clock.isPresent()
                    ? DateTimeFormatter.ofPattern("EEE MMM ppd HH:mm:ss yyyy", Locale.US)
                            .format(Instant.ofEpochSecond(second)
                                    .atZone(clock.get().getZone()))
                    : "";
            prefix = (time + (tagged ? "[" + job + "," + rank + "]" : "") + "<" + nameOf(channel) + ">:")
                    .getBytes(US_ASCII);
            prefixRank = rank;
            prefixChannel = channel;
            prefixSecond = second;
        }
        out.write(prefix, 0, prefix.length);
    }

    static String nameOf(Output.Channel channel) {
        return channel == Output.Channel.STDOUT ? "stdout" : "stderr";
    }

    @Override
    public void append(byte[] bytes, int from, int to, OutputBuffer out) throws IOException {
        out.write(bytes, from, to);
    }

    @Override
    public void cut(boolean moreFollows, OutputBuffer out) throws IOException {
        if (moreFollows) {
            out.write("\n");
        }
    }

    @Override
    public boolean isVerbatim() {
        return !tagged && clock.isEmpty();
    }
}
