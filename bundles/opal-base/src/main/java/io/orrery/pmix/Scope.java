package io.orrery.pmix;

/** Who can get a value. A process can always get its own. */
public enum Scope {
    /** Nobody else. It is never sent. */
    INTERNAL,
    /** Ranks on the same node. */
    LOCAL,
    /** Ranks on other nodes. */
    REMOTE,
    /** All ranks. */
    GLOBAL
}
