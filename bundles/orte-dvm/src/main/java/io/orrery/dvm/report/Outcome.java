package io.orrery.dvm.report;

import java.util.Locale;

/** What became of a run, in the order in which the charts stack them. */
enum Outcome {
    SUCCEEDED("succeeded"),
    RUNNING("still running"),
    STOPPED("cancelled, or cut off by a restart"),
    FAILED("failed");

    final String meaning;

    Outcome(String meaning) {
        this.meaning = meaning;
    }

    /** Returns its class in the style sheet. */
    String style() {
        return name().toLowerCase(Locale.ROOT);
    }
}
