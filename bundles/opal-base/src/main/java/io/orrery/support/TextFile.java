package io.orrery.support;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;

/** Reads the files that users type: parameter files, appfiles and host lists. */
public final class TextFile {
    private static final int MAX_MEBIBYTES = 64;

    private TextFile() {}

    /**
     * Returns the lines, whatever ends them, without a byte-order mark.
     *
     * @param kind what the file is to the user, such as "appfile"
     */
    public static List<String> lines(Path file, String kind) {
        // Text pasted from a web page or a PDF brings no-break spaces along.
        return read(file, kind).replace('\u00A0', ' ').lines().toList();
    }

    /** As {@link #lines}, for lines that are data, in which every character counts. */
    public static List<String> exactLines(Path file, String kind) {
        return read(file, kind).lines().toList();
    }

    private static String read(Path file, String kind) {
        String what = Headline.CANNOT_READ.with(kind + " " + RawText.of(file));
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes((MAX_MEBIBYTES << 20) + 1);
        } catch (IOException e) {
            throw new ProblemException(what, Reasons.of(e), "check the path and its permissions");
        }
        if (bytes.length > MAX_MEBIBYTES << 20) {
            throw new ProblemException(
                    what, "it is larger than the limit of " + MAX_MEBIBYTES + " MiB", "check the path");
        }
        String text = RawText.decode(bytes);
        if (text.indexOf('\0') >= 0) {
            throw new ProblemException(what, "it holds NUL bytes, so it is binary or UTF-16", "save it as UTF-8 text");
        }
        return text.substring(text.startsWith("\uFEFF") ? 1 : 0);
    }

    /** Splits at runs of white space. */
    public static List<String> words(String line) {
        var words = new ArrayList<String>();
        for (var tokens = new StringTokenizer(line); tokens.hasMoreTokens(); ) {
            words.add(tokens.nextToken());
        }
        return words;
    }
}
