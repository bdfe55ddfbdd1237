package io.orrery.rank.impl;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.mca.Lease;
import io.orrery.pmix.Pmix;
import io.orrery.support.Workers;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/** The one thread that calls a connection: launchers' libraries are not safe from several. */
final class Caller implements AutoCloseable {
    private final Lease<Pmix> lease;
    private final ExecutorService thread = Workers.single("orrery-rank");
    private final CompletableFuture<Problem> revoked = new CompletableFuture<>();

    /** One for each call under way. Chaining calls to {@link #revoked} would keep them all for the life of the rank. */
    private final Set<Runnable> revocationChecks = ConcurrentHashMap.newKeySet();

    Caller(Lease<Pmix> lease) {
        this.lease = lease;
        lease.onRevoked(problem -> {
            revoked.complete(problem);
            revocationChecks.forEach(Runnable::run);
        });
    }

    boolean holds(Lease<Pmix> other) {
        return other.get().equals(lease.get());
    }

    String component() {
        return lease.name();
    }

    /** Runs a call after those before it. It fails as soon as the host stops the component's bundle. */
    <T> CompletableFuture<T> submit(Supplier<CompletableFuture<T>> call) {
        if (thread.isShutdown()) {
            throw new IllegalStateException("the rank is closed");
        }
        CompletableFuture<T> result = CompletableFuture.completedFuture(lease)
                .thenComposeAsync(
                        held -> {
                            held.get();
                            return call.get();
                        },
                        thread);
        Runnable check = () -> {
            if (revoked.isDone()) {
                result.completeExceptionally(new ProblemException(revoked.join()));
            }
        };
        revocationChecks.add(check);
        check.run();
        return result.whenComplete((value, error) -> revocationChecks.remove(check));
    }

    <T> T call(Supplier<T> call) {
        return await(submit(() -> CompletableFuture.completedFuture(call.get())));
    }

    void run(Runnable call) {
        call(() -> {
            call.run();
            return true;
        });
    }

    static <T> T await(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof ProblemException known ? new ProblemException(known.problem()) : e;
        }
    }

    @Override
    public void close() {
        thread.shutdown();
        lease.close();
    }
}
