package io.orrery.support;

import io.orrery.mca.Offer;

/** Tells a component that cannot be loaded from one that has declined. In a selection, both answer with a decline. */
public final class LoadErrors {
    private static final String MARK = " cannot be loaded: ";

    private LoadErrors() {}

    /** Returns the reason in the answer of a component that cannot be loaded. */
    public static String describe(String version, String reason) {
        return "version " + version + MARK + reason;
    }

    public static boolean isOne(Offer.Decline answer) {
        return answer.reason().startsWith("version ") && answer.reason().contains(MARK);
    }
}
