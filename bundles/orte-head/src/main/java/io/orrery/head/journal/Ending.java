package io.orrery.head.journal;

import io.orrery.head.job.Outcome;
import java.time.Instant;
import java.util.Optional;

/**
 * What is kept of a job's end.
 *
 * @param size its number of ranks
 * @param attempt that of its last run
 */
public record Ending(Outcome outcome, int size, Optional<Instant> started, Instant ended, int attempt) {}
