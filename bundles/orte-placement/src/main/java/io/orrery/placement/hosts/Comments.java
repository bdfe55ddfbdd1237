package io.orrery.placement.hosts;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.support.TextFile;
import java.util.ArrayList;
import java.util.List;

/** The comments of hostfiles and rankfiles. */
final class Comments {
    private Comments() {}

    /** Returns the same number of lines, without comments, and without blanks around an equals sign. */
    static List<String> strip(List<String> lines, String file) {
        var stripped = new ArrayList<String>(lines.size());
        int openSince = 0;
        for (String line : lines) {
            var kept = new StringBuilder();
            for (int at = 0; at < line.length(); at++) {
                char c = line.charAt(at);
                if (line.startsWith(openSince > 0 ? "*/" : "/*", at)) {
                    openSince = openSince > 0 ? 0 : stripped.size() + 1;
                    kept.append(' ');
                    at++;
                } else if (openSince == 0 && (c == '#' || line.startsWith("//", at))) {
                    break;
                } else if (openSince == 0) {
                    kept.append(c);
                }
            }
            stripped.add(String.join(" ", TextFile.words(kept.toString()))
                    .replace(" =", "=")
                    .replace("= ", "="));
        }
        if (openSince > 0) {
            throw new ProblemException(
                    Headline.BAD_LINE.with(file + ":" + openSince),
                    "the comment that starts with /* is never closed",
                    "end it with */");
        }
        return stripped;
    }
}
