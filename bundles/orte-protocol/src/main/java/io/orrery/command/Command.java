package io.orrery.command;

import io.orrery.base.ProblemException;

/**
 * A service that runs a command. A property gives its names.
 */
public interface Command {
    String NAME = "orrery.command";

    /** The name of the command that takes a whole command line, and passes it to the one that it names. */
    String MAIN = "orrery";

    /**
     * Returns the exit status.
     *
     * @throws ProblemException to refuse, with status 1
     */
    int execute(Invocation invocation);
}
