package io.orrery.head.output;

import io.orrery.api.Output;
import io.orrery.base.RawText;
import io.orrery.head.job.Roster;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;

/** Plain lines, behind ORTE's tag and timestamp, or Hydra's pattern, if those are asked for. */
final class TextFormat implements LineFormat {
    private final Roster roster;
    private final String pattern;
    private final boolean tagged;
    private final boolean patternHasTime;
    private final Optional<Clock> clock;
    private byte[] prefix = new byte[0];
    private int prefixRank = -1;
    private Output.Channel prefixChannel = Output.Channel.STDOUT;
    private long prefixSecond;

    TextFormat(Roster roster, boolean tagged, Optional<Clock> clock, String pattern) {
        this.roster = roster;
        this.pattern = pattern;
        this.tagged = tagged;
        this.clock = clock;
        patternHasTime = pattern.contains("%t");
    }

    @Override
    public void begin(int rank, Output.Channel channel, OutputBuffer out) throws IOException {
        if (isVerbatim()) {
            return;
        }
        long second = clock.isPresent()
                ? clock.get().millis() / 1000
                : patternHasTime ? System.currentTimeMillis() / 1000 : 0;
        if (rank != prefixRank || channel != prefixChannel || second != prefixSecond) {
            // As C's ctime writes it.
            String time = clock.isPresent()
                    ? DateTimeFormatter.ofPattern("EEE MMM ppd HH:mm:ss yyyy", Locale.US)
                            .format(Instant.ofEpochSecond(second)
                                    .atZone(clock.get().getZone()))
                    : "";
            Roster.Group group = roster.groupOf(rank);
            String tag = time + (tagged ? "[" + group.job() + "," + group.ownRank(rank) + "]" : "");
            prefix = RawText.encode((tag.isEmpty() ? "" : tag + "<" + nameOf(channel) + ">:")
                    + RankPattern.expand(pattern, group, rank, second));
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
        return !tagged && clock.isEmpty() && pattern.isEmpty();
    }
}
