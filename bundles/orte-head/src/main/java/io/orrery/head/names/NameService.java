package io.orrery.head.names;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Scheduler;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The names that running jobs have published, without I/O.
 *
 * @param <J> a launch
 */
final class NameService<J> {
    private static final int MAX_MEBIBYTES_PER_JOB = 64;
    private static final int ENTRY_OVERHEAD_BYTES = 256;

    private record Entry<J>(J publisher, ByteBuffer value, boolean once) {}

    private record Waiter<J>(J asker, String name, Consumer<Optional<byte[]>> reply) {}

    private final Function<J, Object> familyOf;
    private final Function<J, MemoryBudget.Account> accountOf;
    private final Scheduler timers;
    private final Map<J, MemoryBudget.Account> accounts = new HashMap<>();
    private final Map<String, Map<J, Entry<J>>> entries = new HashMap<>();
    private final Map<J, Long> bytesOf = new HashMap<>();
    private final Map<Waiter<J>, Scheduler.Timer> waiters = new LinkedHashMap<>();

    /** @param familyOf gives the same for a job and all that it has spawned */
    NameService(Function<J, Object> familyOf, Function<J, MemoryBudget.Account> accountOf, Scheduler timers) {
        this.accountOf = accountOf;
        this.familyOf = familyOf;
        this.timers = timers;
    }

    /** @throws ProblemException if the job has already published the name, or too much */
    void publish(J job, String name, byte[] value, boolean once) {
        if (entries.getOrDefault(name, Map.of()).containsKey(job)) {
            throw new ProblemException("'" + name + "' is already published", "", "unpublish it first");
        }
        if (bytesOf.getOrDefault(job, 0L) + costOf(name, value) > (long) MAX_MEBIBYTES_PER_JOB << 20) {
            throw new ProblemException(
                    "cannot publish '" + name + "'",
                    "a job's names have a limit of " + MAX_MEBIBYTES_PER_JOB + " MiB",
                    "unpublish some");
        }
        accounts.computeIfAbsent(job, accountOf).hold(costOf(name, value));
        bytesOf.merge(job, costOf(name, value), Long::sum);
        entries.computeIfAbsent(name, first -> new LinkedHashMap<>())
                .put(job, new Entry<>(job, ByteBuffer.wrap(value), once));
        for (Waiter<J> waiter : List.copyOf(waiters.keySet())) {
            if (waiter.name().equals(name) && entries.containsKey(name)) {
                dismiss(waiter);
            }
        }
    }

    private static long costOf(String name, byte[] value) {
        return (long) ENTRY_OVERHEAD_BYTES + name.length() + value.length;
    }

    void lookup(J asker, String name, Duration patience, Consumer<Optional<byte[]>> reply) {
        var waiter = new Waiter<>(asker, name, reply);
        if (entries.containsKey(name) || patience.isZero()) {
            dismiss(waiter);
        } else {
            waiters.put(waiter, timers.after(patience, () -> dismiss(waiter)));
        }
    }

    private void dismiss(Waiter<J> waiter) {
        Optional.ofNullable(waiters.remove(waiter)).ifPresent(Scheduler.Timer::cancel);
        // Jobs that run side by side often use the same names, so the asker's own come first.
        Optional<Entry<J>> found = entries.getOrDefault(waiter.name(), Map.of()).values().stream()
                .min(Comparator.comparing(
                        entry -> !familyOf.apply(entry.publisher()).equals(familyOf.apply(waiter.asker()))));
        found.filter(Entry::once).ifPresent(entry -> unpublish(entry.publisher(), waiter.name()));
        waiter.reply().accept(found.map(entry -> entry.value().array()));
    }

    /** Returns what was published. */
    Optional<byte[]> unpublish(J job, String name) {
        Map<J, Entry<J>> publishers = entries.getOrDefault(name, new HashMap<>());
        Optional<byte[]> value = Optional.ofNullable(publishers.remove(job))
                .map(entry -> entry.value().array());
        if (publishers.isEmpty()) {
            entries.remove(name);
        }
        value.ifPresent(bytes -> {
            bytesOf.merge(job, -costOf(name, bytes), Long::sum);
            requireNonNull(accounts.get(job)).release(costOf(name, bytes));
        });
        return value;
    }

    void forget(J job) {
        if (bytesOf.containsKey(job)) {
            List.copyOf(entries.keySet()).forEach(name -> unpublish(job, name));
        }
        bytesOf.remove(job);
        accounts.remove(job);
        for (Waiter<J> waiter : List.copyOf(waiters.keySet())) {
            if (waiter.asker().equals(job)) {
                requireNonNull(waiters.remove(waiter)).cancel();
            }
        }
    }
}
