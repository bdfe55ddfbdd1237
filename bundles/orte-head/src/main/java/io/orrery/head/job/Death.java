package io.orrery.head.job;

/**
 * A rank that has ended between joining and finalizing, in a job that goes on.
 *
 * @param world the id of its launch
 * @param signal 0 if it exited
 */
public record Death(int world, int rank, int code, int signal) {}
