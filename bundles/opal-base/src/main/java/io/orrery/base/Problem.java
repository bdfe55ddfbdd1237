package io.orrery.base;

import io.orrery.headline.Headline;
import java.io.Serializable;

/**
 * Something that went wrong, written for the user.
 *
 * @param what what happened
 * @param cause why, quoting real values; may span lines
 * @param remedy what to do about it; empty if there is nothing to suggest
 */
public record Problem(String what, String cause, String remedy) implements Serializable {
    /** The kind of a problem, for a program to branch on. Later releases may add codes, and give one to what is now {@link #OTHER}. */
    public enum Code {
        /** The hosts lack the slots, CPUs, GPUs or memory that the job asks for, even when they are idle. */
        DOES_NOT_FIT,
        /** A variable, a host list or a file of settings is wrong, or two settings conflict. */
        INVALID_SETTING,
        /** A file that Orrery needs, such as a hostfile, cannot be found or read. */
        UNREADABLE_FILE,
        /** A host was named that is not in the allocation, or in the virtual machine. */
        UNKNOWN_HOST,
        /** A node does not have the program. */
        PROGRAM_NOT_FOUND,
        /** The program is there, but a node cannot execute it. */
        PROGRAM_NOT_EXECUTABLE,
        /** A node cannot enter the working directory, or make the session directory. */
        BAD_DIRECTORY,
        /** A rank could not be started for another reason, or not in time. */
        LAUNCH_FAILED,
        /** A node's daemon could not be started, or could not join the others. */
        DAEMON_START_FAILED,
        /** A daemon that the job used has died, or cannot be reached any more. */
        NODE_LOST,
        /** A rank exited with a status other than 0, died of a signal, or left while its peers needed it. */
        RANK_FAILED,
        /** A rank aborted the job, as by {@code MPI_Abort}. */
        ABORTED,
        /** The ranks cannot be connected to each other. */
        WIREUP_FAILED,
        /** The job ran for longer than it may. */
        TIME_LIMIT,
        /** The job was cancelled. */
        CANCELLED,
        /** The job never started, because one that it waited for did not succeed. */
        DEPENDENCY_FAILED,
        /** Some tasks of an array have failed. Each has a problem of its own. */
        TASKS_FAILED,
        /** The journal is damaged or in use, or cannot be read or written. */
        JOURNAL_FAILED,
        /** The ranks' output, or another of the job's files, cannot be written. */
        OUTPUT_FAILED,
        /** A daemon has too few descriptors or ports, or too little memory, or the job's data passes a limit. */
        RESOURCES_EXHAUSTED,
        /** A component that was asked for is not installed. */
        COMPONENT_NOT_FOUND,
        /** A component threw, went away or differs between nodes, or cannot be installed or removed. */
        COMPONENT_FAILED,
        /** The virtual machine does not know a job that was named. */
        NO_SUCH_JOB,
        /** A signal has no rank to go to: the job still waits, or is smaller. */
        NO_SUCH_RANK,
        /** This user runs no virtual machine of that name. */
        NO_SUCH_DVM,
        /** A virtual machine of that name is already running. */
        NAME_TAKEN,
        /** The virtual machine, or Orrery itself, has been closed. */
        DVM_CLOSED,
        /** A resident virtual machine runs, but does not answer, or is of another release. */
        CANNOT_CONNECT,
        /** The connection to a resident virtual machine has ended. A detached job whose result says so may well go on. */
        DISCONNECTED,
        /** A bug in Orrery. The cause has the stack trace. */
        INTERNAL,
        /** Anything else, such as a problem in a component's own words. */
        OTHER
    }

    /** Returns its kind. That follows from {@link #what}, so a copy that was stored or sent has it too. */
    public Code code() {
        return Headline.of(what).map(Problem::codeOf).orElse(Code.OTHER);
    }

    private static Code codeOf(Headline headline) {
        return switch (headline) {
            case NO_NODE_LEFT,
                    CANNOT_PLACE,
                    CANNOT_BIND,
                    TOO_FEW_CPUS,
                    TOO_FEW_GPUS,
                    TOO_LITTLE_MEMORY,
                    TOO_FEW_EMPTY_NODES,
                    CANNOT_USE -> Code.DOES_NOT_FIT;
            case INVALID_VALUE,
                    INVALID_SELECTION,
                    CONFLICT,
                    OVERSUBSCRIPTION_CONFLICT,
                    GIVEN_TWICE,
                    FIXED_VARIABLE,
                    BAD_LINE,
                    NO_INPUT_RANK,
                    TOO_MANY_SLOTS,
                    SLOTS_NOT_ALLOCATED,
                    NO_HOST_TO_ADD,
                    NEEDS_QUEUE,
                    NO_HOST_LEFT,
                    BAD_HOSTFILE,
                    BAD_RANKFILE,
                    BAD_ALLOCATION,
                    NO_ALLOCATION,
                    NO_INTERFACE -> Code.INVALID_SETTING;
            case CANNOT_READ, NO_PARAMETER_FILE -> Code.UNREADABLE_FILE;
            case UNKNOWN_HOST, CANNOT_ADD_HOST, CANNOT_DRAIN_HOST -> Code.UNKNOWN_HOST;
            case PROGRAM_NOT_FOUND -> Code.PROGRAM_NOT_FOUND;
            case PROGRAM_NOT_EXECUTABLE -> Code.PROGRAM_NOT_EXECUTABLE;
            case BAD_WORKING_DIRECTORY, BAD_SESSION_ROOT, NO_SESSION_DIRECTORY -> Code.BAD_DIRECTORY;
            case CANNOT_START_PROGRAM, SLOW_START, CPUS_REFUSED, MEMORY_POLICY_REFUSED, CANNOT_GUARD ->
                Code.LAUNCH_FAILED;
            case CANNOT_START_DAEMON,
                    CANNOT_START_DAEMONS,
                    NO_LAUNCHER,
                    NO_PREFIX,
                    NO_TREE_LAUNCH,
                    DAEMON_FAILED,
                    DAEMON_NOT_ADMITTED,
                    VERSIONS_DIFFER,
                    CANNOT_LISTEN_FOR_DAEMONS,
                    CANNOT_REACH_PARENT,
                    CANNOT_ENCRYPT -> Code.DAEMON_START_FAILED;
            case LINK_LOST, DAEMON_LOST, LOST_WHILE_SUSPENDED, DAEMON_SIGNALLED, DAEMON_GAVE_UP -> Code.NODE_LOST;
            case RANK_FAILED -> Code.RANK_FAILED;
            case RANK_ABORTED -> Code.ABORTED;
            case STAGED_WIREUP,
                    FENCE_STUCK,
                    BARRIER_STUCK,
                    FENCES_OVERLAP,
                    NO_LIBPMIX,
                    PMIX_SERVER_ENDED,
                    PMIX_REFUSED,
                    CANNOT_SERVE_PMIX -> Code.WIREUP_FAILED;
            case TIME_LIMIT -> Code.TIME_LIMIT;
            case INTERRUPTED -> Code.CANCELLED;
            case CANNOT_WRITE, CANNOT_KEEP_OUTPUT, CANNOT_REPORT_EVENTS -> Code.OUTPUT_FAILED;
            case TOO_FEW_DESCRIPTORS,
                    NO_PORTS,
                    NO_PIPES,
                    NO_SOCKET,
                    DATA_DOES_NOT_FIT,
                    TOO_MUCH_DATA,
                    TOO_MANY_JOBS,
                    TOO_LARGE_TO_SEND -> Code.RESOURCES_EXHAUSTED;
            case COMPONENT_NOT_FOUND, NO_SUCH_COMPONENT -> Code.COMPONENT_NOT_FOUND;
            case COMPONENT_THREW, COMPONENT_GONE, COMPONENTS_DIFFER, CANNOT_INSTALL, CANNOT_REMOVE ->
                Code.COMPONENT_FAILED;
            case DEPENDENCY_FAILED -> Code.DEPENDENCY_FAILED;
            case TASKS_FAILED -> Code.TASKS_FAILED;
            case CANNOT_READ_JOURNAL, CANNOT_WRITE_JOURNAL, CANNOT_LOCK_JOURNAL, JOURNAL_IN_USE -> Code.JOURNAL_FAILED;
            case NO_SUCH_JOB -> Code.NO_SUCH_JOB;
            case CANNOT_SIGNAL -> Code.NO_SUCH_RANK;
            case NO_SUCH_DVM, FOREIGN_DVM -> Code.NO_SUCH_DVM;
            case CANNOT_CONNECT -> Code.CANNOT_CONNECT;
            case DISCONNECTED -> Code.DISCONNECTED;
            case NAME_TAKEN -> Code.NAME_TAKEN;
            case DVM_IS_CLOSED, DVM_HAS_CLOSED, THIS_DVM_HAS_CLOSED, ORRERY_STOPPED -> Code.DVM_CLOSED;
            case INTERNAL -> Code.INTERNAL;
        };
    }

    /** Returns the message as the commands print it, ending in a newline. */
    public String render() {
        var text = new StringBuilder("orrery: error: ")
                .append(RawText.visible(what))
                .append('\n');
        if (!cause.isEmpty()) {
            text.append("  cause: ").append(indent(cause)).append('\n');
        }
        if (!remedy.isEmpty()) {
            text.append("  try:   ").append(indent(remedy)).append('\n');
        }
        return text.toString();
    }

    /** Returns what happened and why, for a warning or a log line. */
    public String summary() {
        return RawText.visible(cause.isEmpty() ? what : what + ": " + cause);
    }

    private static String indent(String text) {
        return RawText.visible(text).strip().replace("\n", "\n         ");
    }
}
