package io.orrery.testkit;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.support.Workers;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Tries the promises of a contract one by one, and prints a line for each. */
final class Verdicts {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    /** Returns if a promise is kept, and throws if not. */
    interface Trial {
        void run() throws Exception;
    }

    private final Consumer<String> lines;
    private boolean broken;

    Verdicts(Consumer<String> lines) {
        this.lines = lines;
    }

    /** The trial gets a thread of its own, so that a component that hangs is reported too. */
    void check(String promise, Trial trial) {
        var task = new FutureTask<>(() -> {
            trial.run();
            return true;
        });
        Workers.daemon("orrery-contract", task).start();
        try {
            task.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            lines.accept("ok      " + promise);
        } catch (ExecutionException e) {
            fail(promise, describe(requireNonNull(e.getCause())));
        } catch (TimeoutException e) {
            fail(promise, "no answer within " + PATIENCE.toSeconds() + " s");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            fail(promise, "the check was interrupted");
        }
    }

    private void fail(String promise, String why) {
        broken = true;
        lines.accept("BROKEN  " + promise + ": " + why);
    }

    private static String describe(Throwable thrown) {
        if (thrown instanceof ProblemException known) {
            return known.problem().summary();
        }
        if (thrown instanceof AssertionError) {
            return String.valueOf(thrown.getMessage());
        }
        return thrown
                + Stream.of(thrown.getStackTrace())
                        .filter(frame -> frame.getModuleName() == null)
                        .findFirst()
                        .map(frame -> " at " + frame)
                        .orElse("");
    }

    boolean allKept() {
        return !broken;
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }

    static void requireEqual(Object wanted, Object found) {
        require(wanted.equals(found), "wanted " + wanted + ", and got " + found);
    }
}
