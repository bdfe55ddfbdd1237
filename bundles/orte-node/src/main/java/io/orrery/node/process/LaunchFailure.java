package io.orrery.node.process;

import io.orrery.base.Problem;
import io.orrery.linux.process.ThisProcess;

/** A rank cannot start, for a reason that has an exit status of its own. */
public final class LaunchFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public final int status;
    public final Problem problem;

    LaunchFailure(int status, String what, String cause, String remedy) {
        super(what);
        this.status = status;
        this.problem = new Problem(what + " on " + ThisProcess.hostName(), cause, remedy);
    }
}
