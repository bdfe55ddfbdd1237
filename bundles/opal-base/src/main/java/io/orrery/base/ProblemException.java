package io.orrery.base;

/** Carries a {@link Problem} to whoever can show it. It stands for bad input or a bad situation, never for a bug. */
public final class ProblemException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Problem problem;

    public ProblemException(Problem problem) {
        super(problem.summary());
        this.problem = problem;
    }

    public ProblemException(String what, String cause, String remedy) {
        this(new Problem(what, cause, remedy));
    }

    public Problem problem() {
        return problem;
    }
}
