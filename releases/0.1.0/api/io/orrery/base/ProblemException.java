package io.orrery.base;

public final class ProblemException extends RuntimeException {
    public ProblemException(Problem problem) { throw null; }
    public ProblemException(String what, String cause, String remedy) { throw null; }
    public Problem problem() { throw null; }
}
