package io.orrery.dvm.remote;

import io.orrery.api.Dvm;
import io.orrery.api.Job;
import java.util.Objects;

/**
 * What a program asks of the DVM. Most stand for the method of {@link Dvm} or {@link Job} of that name. What does not fit in one answer, or comes later, goes
 * to a <em>receiver</em>: an address in the program that the call names.
 */
public enum Call {
    NAME,
    SUBMIT,
    ATTACH,
    JOBS,
    REASON_OF,
    EVENTS,
    FOLLOW_EVENTS,
    UNSUBSCRIBE,
    NODES,
    NODE_DETAILS,
    ADD,
    DRAIN,
    COMPONENTS,
    INSTALL,
    REMOVE,
    STOP,

    /** Answered with a {@link JobSnapshot}. */
    JOB_STATE,
    JOB_SPEC,
    JOB_TASKS,
    JOB_HOLD,
    JOB_RELEASE,
    JOB_SUBSCRIBE,
    JOB_INSPECT,
    JOB_SIGNAL,
    JOB_WARN,
    JOB_CANCEL,
    JOB_STACKS;

    /** The receiver that gets the last {@link JobSnapshot} of each job that the program has submitted or attached to. Other receivers have higher addresses. */
    public static final int ENDINGS = 0;

    /** Returns the call with this {@linkplain #address address}. */
    public static Call at(int address) {
        return values()[Objects.checkIndex(address, values().length)];
    }

    @SuppressWarnings("EnumOrdinal") // Both sides are of one release.
    public int address() {
        return ordinal();
    }
}
