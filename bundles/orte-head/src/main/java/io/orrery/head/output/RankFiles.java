package io.orrery.head.output;

import io.orrery.api.Output;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** A file for each stream of each rank, laid out as by ORTE's {@code --output-filename}. */
final class RankFiles {
    private static final int MAX_OPEN_FILES = 8;

    private final Path directory;
    private final boolean alsoPrint;
    private final LineFormat format;
    private final Set<Path> midLine = new HashSet<>();
    /** The most recently used, so that a large job needs few descriptors. */
    private final Map<Path, OutputStream> openFiles = new LinkedHashMap<>(MAX_OPEN_FILES, 1, true);

    private int digits;

    /** @param option {@code DIRECTORY[:nojobid,nocopy]} */
    RankFiles(String option, int job, Path base, LineFormat format) {
        int colon = option.lastIndexOf(':');
        boolean hasDirectives =
                colon >= 0 && option.indexOf('/', colon) < 0 && option.regionMatches(true, colon + 1, "no", 0, 2);
        List<String> directives = hasDirectives
                ? List.of(option.substring(colon + 1).toLowerCase(Locale.ROOT).split(","))
                : List.of();
        for (String directive : directives) {
            if (!directive.equals("nojobid") && !directive.equals("nocopy")) {
                throw new ProblemException(
                        "invalid value for --output-filename",
                        "'" + directive + "' in '" + option + "' is not a directive",
                        "use nojobid, nocopy, or both with a comma");
            }
        }
        Path root = RawText.resolve(base, hasDirectives ? option.substring(0, colon) : option);
        this.directory = directives.contains("nojobid") ? root : root.resolve(Integer.toString(job));
        this.alsoPrint = !directives.contains("nocopy");
        this.format = format;
    }

    boolean alsoPrint() {
        return alsoPrint;
    }

    void create(int ranks) {
        digits = Integer.toString(ranks).length();
        try {
            for (int rank = 0; rank < ranks; rank++) {
                for (Output.Channel channel : Output.Channel.values()) {
                    Path file = fileOf(rank, channel);
                    Files.createDirectories(file.getParent());
                    Files.write(file, new byte[0]);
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
            var out = new OutputBuffer(open(file));
            Lines.write(format, rank, channel, bytes, bytes.length, !continues, out);
            out.flush();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private OutputStream open(Path file) throws IOException {
        OutputStream out = openFiles.get(file);
        if (out == null) {
            if (openFiles.size() == MAX_OPEN_FILES) {
                Iterator<OutputStream> oldest = openFiles.values().iterator();
                oldest.next().close();
                oldest.remove();
            }
            out = Files.newOutputStream(file, StandardOpenOption.APPEND);
            openFiles.put(file, out);
        }
        return out;
    }

    void close() throws IOException {
        for (OutputStream out : openFiles.values()) {
            out.close();
        }
    }

    private Path fileOf(int rank, Output.Channel channel) {
        String number = Integer.toString(rank);
        return directory
                .resolve("rank." + "0".repeat(digits - number.length()) + number)
                .resolve(TextFormat.nameOf(channel));
    }

    private ProblemException failure(IOException error) {
        return new ProblemException(
                "cannot write the ranks' files in " + RawText.of(directory),
                Reasons.of(error),
                "give --output-filename a directory that you can write to");
    }
}
