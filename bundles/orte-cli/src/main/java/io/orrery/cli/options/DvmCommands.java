package io.orrery.cli.options;

import io.orrery.api.Job;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import java.io.IOException;
import java.util.List;

/** The service by which the bundle {@code orte-dvm} adds the commands of the resident DVM. */
public interface DvmCommands {
    CommandList list();

    /** Returns the names of those that the DVM runs for a client, such as {@code dvm stop}. */
    List<String> served();

    /** As {@link Command#execute}, for an invocation whose command is the first word of one of them. */
    int execute(Invocation invocation);

    /** Answers one {@code orrery ps} about a job that this process runs without a DVM. It blocks, and leaves the socket open. */
    void describe(Job job, int socket) throws IOException;

    /**
     * Has a DVM run the job of a command such as {@code run} or {@code mpirun}, and returns its status.
     *
     * @param dvm its name; empty for the one that the environment names
     */
    int runOn(String dvm, Invocation launcher);

    /** The word by which {@code libexec/warm.c} starts a run-time. The start of its sockets' names follows. */
    String STAY_WARM = "stay-warm";

    /** Runs the job of the command at the other end of standard input, and those of later ones, until none has come for their time. */
    int stayWarm(Invocation invocation);
}
