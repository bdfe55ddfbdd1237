package io.orrery.support.json;

import io.orrery.base.Problem;
import java.util.Optional;

/** The JSON form of a problem. Journals and event histories store it. */
public final class ProblemJson {
    private ProblemJson() {}

    public static JsonObject write(Problem problem) {
        return new JsonObject()
                .put("what", problem.what())
                .putUnless("", "cause", problem.cause())
                .putUnless("", "remedy", problem.remedy());
    }

    /** Reads the field of that name, if it is there. */
    public static Optional<Problem> read(JsonObject holder, String name) {
        JsonObject json = holder.object(name);
        return holder.has(name)
                ? Optional.of(new Problem(json.text("what"), json.text("cause", ""), json.text("remedy", "")))
                : Optional.empty();
    }
}
