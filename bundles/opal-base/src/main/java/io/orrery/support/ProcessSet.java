package io.orrery.support;

/** How {@code --pset} reaches the nodes. */
public final class ProcessSet {
    /** Among a program's own environment variables, it names the set that the program's ranks form. */
    public static final String VARIABLE = "ORRERY_PSET";

    private ProcessSet() {}
}
