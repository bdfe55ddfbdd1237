package io.orrery.api;

import io.orrery.base.Problem;
import java.util.List;
import java.util.Optional;

/** The tasks of an array, at one moment. */
public final class ArrayStatus {
    /** A task that has failed, and will not be tried again. */
    public static final class Failure {
        private final int index;
        private final EndReason reason;
        private final int status;
        private final Optional<Problem> problem;

        private Failure(int index, EndReason reason, int status, Optional<Problem> problem) {
            this.index = index;
            this.reason = reason;
            this.status = status;
            this.problem = problem;
        }

        public static Failure of(int index, EndReason reason, int status, Optional<Problem> problem) {
            return new Failure(index, reason, status, problem);
        }

        public int index() {
            return index;
        }

        public EndReason reason() {
            return reason;
        }

        /** As {@link JobResult#status}. */
        public int status() {
            return status;
        }

        /** As {@link JobResult#failure}. */
        public Optional<Problem> problem() {
            return problem;
        }

        @Override
        public String toString() {
            return "task " + index + ": " + problem.map(Problem::summary).orElse("status " + status);
        }
    }

    private final int size;
    private final int running;
    private final int succeeded;
    private final List<Failure> failures;

    private ArrayStatus(int size, int running, int succeeded, List<Failure> failures) {
        this.size = size;
        this.running = running;
        this.succeeded = succeeded;
        this.failures = List.copyOf(failures);
    }

    public static ArrayStatus of(int size, int running, int succeeded, List<Failure> failures) {
        return new ArrayStatus(size, running, succeeded, failures);
    }

    public int size() {
        return size;
    }

    public int running() {
        return running;
    }

    public int succeeded() {
        return succeeded;
    }

    /** Returns every task that has failed, in the order in which they ended. */
    public List<Failure> failures() {
        return failures;
    }

    /** Returns how many wait; or, once the array has ended, how many never ran. */
    public int unstarted() {
        return size - running - succeeded - failures.size();
    }

    @Override
    public String toString() {
        return size + " tasks: " + succeeded + " succeeded, " + failures.size() + " failed, " + running + " running, "
                + unstarted() + " not started";
    }
}
