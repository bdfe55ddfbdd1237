package io.orrery.wireup.pmix;

/** The PMIx status codes that the node answers with. */
final class Status {
    static final int SUCCESS = 0;
    static final int TIMEOUT = -24;
    static final int UNREACHABLE = -25;
    static final int BAD_PARAMETER = -27;
    static final int NOT_FOUND = -46;
    static final int NOT_SUPPORTED = -47;
    static final int PARTIAL_SUCCESS = -52;
    static final int DUPLICATE_KEY = -53;
    static final int FAILED_TO_LAUNCH = -181;

    private Status() {}
}
