package io.orrery.headline;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The words with which a problem begins. A problem is only three strings, on the wire and in a journal too, so its code
 * is found from these words. Whoever raises a problem that has a code takes them from here.
 */
public enum Headline {
    NO_NODE_LEFT("no node is left for the job"),
    CANNOT_PLACE("cannot place {}"),
    CANNOT_BIND("cannot bind {}"),
    TOO_FEW_CPUS("cannot give each rank {} CPUs"),
    TOO_FEW_GPUS("too few GPUs for {}"),
    TOO_LITTLE_MEMORY("too little memory for {}"),
    TOO_FEW_EMPTY_NODES("too few empty nodes for {}"),
    CANNOT_USE("cannot use {}"),

    INVALID_VALUE("invalid value for {}"),
    INVALID_SELECTION("invalid selection list {}"),
    CONFLICT("{} conflicts with {}"),
    OVERSUBSCRIPTION_CONFLICT("oversubscribe and nooversubscribe conflict"),
    NEEDS_QUEUE("the job cannot {}"),
    GIVEN_TWICE("{} is given twice"),
    FIXED_VARIABLE("no permission to change {}"),
    BAD_LINE("bad line in {}"),
    NO_INPUT_RANK("cannot send the input to rank {}"),
    TOO_MANY_SLOTS("too many slots for {}"),
    SLOTS_NOT_ALLOCATED("cannot give {} {} slots"),
    NO_HOST_TO_ADD("there is no host to add"),
    NO_HOST_LEFT("no host is left after {}"),
    BAD_HOSTFILE("the hostfile {}"),
    BAD_RANKFILE("the rankfile {}"),
    BAD_ALLOCATION("malformed allocation in {}"),
    NO_ALLOCATION("no scheduler has given any nodes, and {} is set"),
    NO_INTERFACE("no interface of {} is left by {}"),

    CANNOT_READ("cannot read {}"),
    NO_PARAMETER_FILE("cannot find parameter file {}"),

    CANNOT_ADD_HOST("cannot add {}"),
    CANNOT_DRAIN_HOST("cannot drain '{}'"),
    UNKNOWN_HOST("the host '{}' at {} is not in {}"),

    PROGRAM_NOT_FOUND("cannot find the program '{}'"),

    PROGRAM_NOT_EXECUTABLE("cannot execute '{}'"),

    BAD_WORKING_DIRECTORY("cannot enter the working directory {}"),
    BAD_SESSION_ROOT("cannot keep session directories in {}"),
    NO_SESSION_DIRECTORY("cannot create a session directory in {}"),

    CANNOT_START_PROGRAM("cannot start '{}'"),
    SLOW_START("the job did not start within {} s"),
    CPUS_REFUSED("cannot bind a rank to the CPUs {}"),
    MEMORY_POLICY_REFUSED("the kernel refuses a rank's memory policy ({})"),
    CANNOT_GUARD("cannot guard a rank against the launcher's death"),

    CANNOT_START_DAEMON("cannot start a daemon on {}"),
    CANNOT_START_DAEMONS("cannot start the daemons on {}"),
    NO_LAUNCHER("nothing can start a daemon on {}"),
    NO_PREFIX("cannot start daemons on other nodes"),
    NO_TREE_LAUNCH("{} cannot start daemons of its own"),
    DAEMON_FAILED("the daemon on {}"),
    DAEMON_NOT_ADMITTED("{} did not let the daemon on {} in"),
    VERSIONS_DIFFER("the versions of Orrery differ"),
    CANNOT_LISTEN_FOR_DAEMONS("cannot listen for daemons on {}"),
    CANNOT_REACH_PARENT("{} cannot reach {}"),
    CANNOT_ENCRYPT("cannot encrypt links on {}"),

    LINK_LOST("lost the link to {}"),
    DAEMON_LOST("lost the daemon on {}"),
    LOST_WHILE_SUSPENDED("the launcher was suspended for about {} s, and has lost touch with {}"),
    DAEMON_SIGNALLED("the daemon on {} got {}"),
    DAEMON_GAVE_UP("the daemon on {} gave the job up"),

    RANK_FAILED("rank {} on {}"),

    RANK_ABORTED("rank {} on {} aborted the job with code {}"),

    STAGED_WIREUP("a staged job cannot wire up"),
    FENCE_STUCK("a fence can never complete"),
    BARRIER_STUCK("a PMI barrier can never complete"),
    FENCES_OVERLAP("two fences over the same ranks overlap"),
    NO_LIBPMIX("an Open MPI program needs libpmix, and none can be loaded"),
    PMIX_SERVER_ENDED("libpmix's server ended unexpectedly"),
    PMIX_REFUSED("libpmix refused the job on {}"),
    CANNOT_SERVE_PMIX("cannot serve PMIx to the ranks on {}"),

    TIME_LIMIT("the job passed its time limit of {} s"),

    INTERRUPTED("the job was interrupted by {}"),

    CANNOT_WRITE("cannot write {}"),
    CANNOT_KEEP_OUTPUT("cannot keep the job's output"),
    CANNOT_REPORT_EVENTS("cannot report events to {}"),

    TOO_FEW_DESCRIPTORS("too few file descriptors for {}"),
    NO_PORTS("no ports are left for the job"),
    NO_PIPES("cannot make pipes for rank {}"),
    NO_SOCKET("cannot make a socket for rank {}"),
    DATA_DOES_NOT_FIT("{} does not fit the daemon on {}"),
    TOO_MUCH_DATA("{} carries too much data"),
    TOO_LARGE_TO_SEND("{} is too large to send {}"),

    COMPONENT_NOT_FOUND("{} component '{}' was not found on {}"),
    NO_SUCH_COMPONENT("there is no component '{}'"),

    COMPONENT_THREW("the {} component {} failed in {}"),
    COMPONENT_GONE("{} went away while in use"),
    COMPONENTS_DIFFER("the job's nodes differ in their components"),
    CANNOT_INSTALL("cannot install {}"),
    CANNOT_REMOVE("cannot remove {}"),

    DEPENDENCY_FAILED("job {} was not started"),

    TASKS_FAILED("{} of the {} tasks of job {} failed"),

    CANNOT_READ_JOURNAL("cannot read the journal {}"),
    CANNOT_WRITE_JOURNAL("cannot write the journal {}"),
    CANNOT_LOCK_JOURNAL("cannot lock the journal {}"),
    JOURNAL_IN_USE("the journal {} is in use"),

    NO_SUCH_JOB("the DVM '{}' has no job {}"),

    CANNOT_SIGNAL("cannot send {} to {}"),

    NO_SUCH_DVM("no DVM named '{}' is running on {}"),
    FOREIGN_DVM("cannot use the DVM '{}'"),
    CANNOT_CONNECT("cannot connect to the DVM '{}'"),
    DISCONNECTED("the connection to the DVM '{}' has ended"),

    NAME_TAKEN("a virtual machine named '{}' is already running"),

    TOO_MANY_JOBS("the DVM '{}' has too many jobs"),
    DVM_IS_CLOSED("the virtual machine {} is closed"),
    DVM_HAS_CLOSED("the virtual machine {} has closed"),
    THIS_DVM_HAS_CLOSED("the virtual machine has closed"),
    ORRERY_STOPPED("Orrery has been stopped"),

    INTERNAL("internal error");

    private final String template;

    Headline(String template) {
        this.template = template;
    }

    /** Returns what stands before, between and after the values. */
    private List<String> words() {
        var words = new ArrayList<String>();
        int start = 0;
        for (int end; (end = template.indexOf("{}", start)) >= 0; start = end + 2) {
            words.add(template.substring(start, end));
        }
        words.add(template.substring(start));
        return words;
    }

    /** Returns the text, with one value in the place of each pair of braces. More may be appended to it. */
    public String with(Object... values) {
        List<String> words = words();
        if (values.length != words.size() - 1) {
            throw new IllegalArgumentException(this + " takes " + (words.size() - 1) + " values, got " + values.length);
        }
        var text = new StringBuilder(words.get(0));
        for (int i = 0; i < values.length; i++) {
            text.append(values[i]).append(words.get(i + 1));
        }
        return text.toString();
    }

    /** Returns the text of a headline that has no values. */
    public String text() {
        return with();
    }

    /** Returns the words with braces for the values, as in {@code cannot place {}}. */
    public String template() {
        return template;
    }

    /**
     * Returns the headline with which a text begins. A value may be the user's, and hold another headline's words, so
     * of several the one with the longest opening wins; and of those, the one that says the most.
     */
    public static Optional<Headline> of(String text) {
        return Stream.of(values())
                .filter(headline -> headline.begins(text))
                .max(Comparator.comparingInt(
                                (Headline headline) -> headline.words().get(0).length())
                        .thenComparingInt(headline -> headline.template().length()));
    }

    private boolean begins(String text) {
        List<String> words = words();
        if (!text.startsWith(words.get(0))) {
            return false;
        }
        int end = 0;
        for (String part : words) {
            int start = text.indexOf(part, end);
            if (start < 0) {
                return false;
            }
            end = start + part.length();
        }
        return true;
    }
}
