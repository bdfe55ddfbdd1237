package io.orrery.head.output;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Output;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.head.job.Roster;
import io.orrery.headline.Headline;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A file for each stream of each rank, laid out as by ORTE's {@code --output-filename}. */
final class RankFiles {

    private final Path directory;
    private final boolean byJob;
    private final JobFiles files;
    private final Roster roster;
    private final boolean alsoPrint;
    private final LineFormat format;
    private final Set<Path> midLine = new HashSet<>();
    private final OpenFiles openFiles = new OpenFiles();

    /** @param option {@code DIRECTORY[:nojobid,nocopy]} */
    RankFiles(String option, JobFiles files, Roster roster, LineFormat format) {
        List<String> directives = directivesOf(option);
        this.directory = files.resolve(directives.isEmpty() ? option : option.substring(0, option.lastIndexOf(':')));
        this.byJob = !directives.contains("nojobid");
        this.files = files;
        this.roster = roster;
        this.alsoPrint = !directives.contains("nocopy");
        this.format = format;
    }

    /** @throws ProblemException if one is unknown */
    static List<String> directivesOf(String option) {
        int colon = option.lastIndexOf(':');
        boolean hasDirectives =
                colon >= 0 && option.indexOf('/', colon) < 0 && option.regionMatches(true, colon + 1, "no", 0, 2);
        List<String> directives = hasDirectives
                ? List.of(option.substring(colon + 1).toLowerCase(Locale.ROOT).split(","))
                : List.of();
        for (String directive : directives) {
            if (!directive.equals("nojobid") && !directive.equals("nocopy")) {
                throw new ProblemException(
                        Headline.INVALID_VALUE.with("--output-filename"),
                        "'" + directive + "' in '" + option + "' is not a directive",
                        "use nojobid, nocopy, or both with a comma");
            }
        }
        return directives;
    }

    boolean alsoPrint() {
        return alsoPrint;
    }

    void create(Roster.Group group) {
        try {
            for (int rank = group.firstRank(); group.ownRank(rank) < group.map().size(); rank++) {
                for (Output.Channel channel : Output.Channel.values()) {
                    Path file = fileOf(rank, channel);
                    files.createDirectories(requireNonNull(file.getParent()));
                    files.create(file).close();
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void write(int rank, Output.Channel channel, byte[] bytes) {
        if (bytes.length == 0) {
            return;
        }
        Path file = fileOf(rank, channel);
        boolean continues = bytes[bytes.length - 1] == '\n' ? midLine.remove(file) : !midLine.add(file);
        try {
            var out = new OutputBuffer(openFiles.appendingTo(file));
            Lines.write(format, rank, channel, bytes, bytes.length, !continues, out);
            out.flush();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void close() throws IOException {
        openFiles.close();
    }

    private Path fileOf(int rank, Output.Channel channel) {
        Roster.Group group = roster.groupOf(rank);
        String number = Integer.toString(group.ownRank(rank));
        int digits = Integer.toString(group.map().size()).length();
        // Spawned ranks would overwrite their parents' files.
        return directory
                .resolve(byJob || group.index() > 0 ? Integer.toString(group.job()) : "")
                .resolve("rank." + "0".repeat(digits - number.length()) + number)
                .resolve(TextFormat.nameOf(channel));
    }

    private ProblemException failure(IOException error) {
        return new ProblemException(
                Headline.CANNOT_WRITE.with("the ranks' files in " + RawText.of(directory)),
                Reasons.of(error),
                "give --output-filename a directory that you can write to");
    }
}
