package io.orrery.testing;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.orrery.mca.Offer;
import org.junit.jupiter.api.Assumptions;

/** Reads a component's answer to a query. */
public final class Offers {
    private Offers() {}

    /** Returns why it declined, and fails the test if it accepted. */
    public static String reasonOf(Offer offer) {
        return assertInstanceOf(Offer.Decline.class, offer).reason();
    }

    /** For a component that needs a real library. If it declines, the test is skipped, except in CI, where it fails. */
    public static void assumeAccepted(Offer offer) {
        if (offer instanceof Offer.Decline decline) {
            assertNull(System.getenv("CI"), decline.reason());
            Assumptions.abort(decline.reason());
        }
    }
}
