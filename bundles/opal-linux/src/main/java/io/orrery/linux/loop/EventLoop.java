package io.orrery.linux.loop;

import static io.orrery.linux.libc.Libc.GLIBC;
import static java.util.Objects.requireNonNull;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.libc.Libc;
import io.orrery.linux.libc.Scratch;
import io.orrery.support.Scheduler;
import io.orrery.support.Workers;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One thread that waits for descriptors, timers and tasks. {@link #execute} and {@link #close} are safe from any
 * thread; everything else belongs to the loop's own.
 */
public final class EventLoop implements Scheduler, AutoCloseable {
    /** Longer than any process lives, and short enough for sums of nanoseconds. */
    private static final Duration LONGEST_DELAY = Duration.ofDays(100 * 365);

    static final int READABLE = 1;
    static final int WRITABLE = 4;

    private static final int ADD = 1;
    private static final int DELETE = 2;
    private static final int MODIFY = 3;
    private static final int BATCH = 64;
    /** x86-64 packs struct epoll_event. */
    private static final int EVENT_BYTES = Platform.isIntel() ? 12 : 16;

    private static final long WAKE_TOKEN = 0;
    static final long NOT_WAITING = -1;

    private final int epoll;
    private final int wake;
    private final Thread thread;
    private final Consumer<Throwable> onBug;
    private final Memory events = new Memory((long) BATCH * EVENT_BYTES);
    private final Memory change = new Memory(EVENT_BYTES);
    private final Scratch scratch = Scratch.borrow();
    private final ArrayPool arrays = new ArrayPool();
    /** By token and not by descriptor, because a number can be closed and reused within one batch of events. */
    private final Map<Long, Watch> watches = new HashMap<>();

    private final NavigableSet<Timer> timers = new TreeSet<>();
    private final Object lock = new Object();
    private List<Runnable> tasks = new ArrayList<>();
    private boolean closed;
    private long lastToken = WAKE_TOKEN;
    private final AtomicLong rounds = new AtomicLong();
    private volatile @Nullable IntConsumer beforeWait;
    private @Nullable ExitWaiter exits;

    /** @param onBug gets whatever a task or handler throws, on the loop's thread; the loop goes on */
    public EventLoop(String name, Consumer<Throwable> onBug) throws SystemError {
        this.onBug = onBug;
        epoll = Libc.check("epoll_create", GLIBC.epoll_create1(Libc.O_CLOEXEC));
        try {
            wake = Libc.check("eventfd", GLIBC.eventfd(0, Libc.O_CLOEXEC | Libc.O_NONBLOCK));
        } catch (SystemError e) {
            Descriptors.close(epoll);
            throw e;
        }
        control(ADD, wake, READABLE, WAKE_TOKEN);
        thread = Workers.daemon(name, this::run);
        thread.start();
    }

    /** Runs a task on the loop, after those already queued. Once the loop is closed, it is dropped. */
    @Override
    public void execute(Runnable task) {
        synchronized (lock) {
            if (!closed) {
                tasks.add(task);
                if (tasks.size() == 1 && Thread.currentThread() != thread) {
                    GLIBC.eventfd_write(wake, 1);
                }
            }
        }
    }

    @Override
    public Timer after(Duration delay, Runnable task) {
        long nanos = delay.isNegative() ? 0 : (delay.compareTo(LONGEST_DELAY) < 0 ? delay : LONGEST_DELAY).toNanos();
        var timer = new Timer(System.nanoTime() + nanos, ++lastToken, task);
        timers.add(timer);
        return timer;
    }

    /** Calls the handler for as long as the descriptor can be read. The watch now owns the descriptor. */
    public Watch onReadable(int fd, Runnable handler) {
        Watch watch = watch(fd, ready -> handler.run());
        watch.waitFor(READABLE);
        return watch;
    }

    /**
     * Runs a task once, when the descriptor can be read, and closes that. A file always can.
     *
     * @return what cancels the task
     */
    public Runnable onceReadable(int fd, Runnable task) {
        var watch = new Watch[1];
        Runnable once = () -> {
            watch[0].close();
            task.run();
        };
        watch[0] = watch(fd, ready -> once.run());
        try {
            watch[0].waitFor(READABLE);
        } catch (UncheckedIOException notForEpoll) {
            once.run();
        }
        return watch[0]::close;
    }

    /**
     * Waits for a child that has no pidfd. Once it has ended, the task runs on any thread, and must reap it. The first
     * call starts a thread.
     */
    public void whenEnded(int pid, Runnable reaper) {
        if (exits == null) {
            exits = new ExitWaiter(this);
        }
        exits.watch(pid, reaper);
    }

    /** Tells a listener of each wait's time limit in milliseconds, which is -1 for none. Safe from any thread. */
    public void traceWaits(IntConsumer listener) {
        beforeWait = listener;
    }

    Watch watch(int fd, IntConsumer handler) {
        var watch = new Watch(fd, ++lastToken, handler);
        watches.put(watch.token, watch);
        return watch;
    }

    /** Returns a number for the work in which the thread sleeps or waits in Java, or {@link #NOT_WAITING}. */
    long waitingTask() {
        Thread.State state = thread.getState();
        return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING ? rounds.get() : NOT_WAITING;
    }

    void interrupt() {
        thread.interrupt();
    }

    /** Returns where the arrays come from that conduits read into. */
    public ArrayPool arrays() {
        return arrays;
    }

    Scratch scratch() {
        return scratch;
    }

    /** Runs the queued tasks, closes the watched descriptors, and waits for the thread to end. */
    @Override
    public void close() {
        synchronized (lock) {
            if (!closed) {
                closed = true;
                GLIBC.eventfd_write(wake, 1);
            }
        }
        try {
            if (Thread.currentThread() != thread) {
                thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        while (runTasks()) {
            rounds.incrementAndGet();
            int timeout = timeoutMillis();
            IntConsumer tracer = beforeWait;
            if (tracer != null) {
                tracer.accept(timeout);
            }
            int count = GLIBC.epoll_wait(epoll, Pointer.nativeValue(events), BATCH, timeout);
            for (long at = 0; at < (long) count * EVENT_BYTES; at += EVENT_BYTES) {
                dispatch(events.getLong(at + EVENT_BYTES - Long.BYTES), events.getInt(at));
            }
            long now = System.nanoTime();
            while (!timers.isEmpty() && timers.first().due - now <= 0) {
                guarded(requireNonNull(timers.pollFirst()).task);
            }
        }
        for (Watch watch : List.copyOf(watches.values())) {
            watch.close();
        }
        if (exits != null) {
            exits.close();
        }
        Descriptors.close(wake);
        Descriptors.close(epoll);
        scratch.close();
    }

    private boolean runTasks() {
        List<Runnable> batch;
        boolean open;
        synchronized (lock) {
            batch = tasks;
            tasks = new ArrayList<>();
            open = !closed;
        }
        for (Runnable task : batch) {
            guarded(task);
        }
        return open;
    }

    private void dispatch(long token, int ready) {
        Watch watch = watches.get(token);
        if (token == WAKE_TOKEN) {
            scratch.read(wake, Long.BYTES);
        } else if (watch != null && watch.interest != 0) {
            guarded(() -> watch.handler.accept(ready));
        }
    }

    private void guarded(Runnable task) {
        try {
            task.run();
        } catch (Throwable e) {
            onBug.accept(e);
        }
    }

    private int timeoutMillis() {
        synchronized (lock) {
            if (!tasks.isEmpty()) {
                return 0;
            }
        }
        if (timers.isEmpty()) {
            return -1;
        }
        long millis = (timers.first().due - System.nanoTime() + 999_999) / 1_000_000;
        return (int) Math.max(0, Math.min(millis, Integer.MAX_VALUE));
    }

    private void control(int operation, int fd, int interest, long token) {
        change.setInt(0, interest);
        change.setLong(EVENT_BYTES - Long.BYTES, token);
        if (GLIBC.epoll_ctl(epoll, operation, fd, Pointer.nativeValue(change)) < 0) {
            throw new UncheckedIOException(Libc.error("epoll_ctl", Native.getLastError()));
        }
    }

    @SuppressWarnings("SameNameButDifferent")
    public final class Timer implements Scheduler.Timer, Comparable<Timer> {
        private final long due;
        private final long sequence;
        private final Runnable task;

        private Timer(long due, long sequence, Runnable task) {
            this.due = due;
            this.sequence = sequence;
            this.task = task;
        }

        @Override
        public void cancel() {
            timers.remove(this);
        }

        @Override
        public int compareTo(Timer other) {
            return due != other.due ? Long.signum(due - other.due) : Long.compare(sequence, other.sequence);
        }
    }

    /** A descriptor that the loop waits for. */
    public final class Watch {
        private final int fd;
        private final long token;
        private final IntConsumer handler;
        private int interest;

        private Watch(int fd, long token, IntConsumer handler) {
            this.fd = fd;
            this.token = token;
            this.handler = handler;
        }

        /** With no interest the descriptor leaves epoll, which would go on reporting a hang-up. */
        void waitFor(int wanted) {
            if (wanted != interest) {
                control(interest == 0 ? ADD : wanted == 0 ? DELETE : MODIFY, fd, wanted, token);
                interest = wanted;
            }
        }

        /** Ends the watch, and gives the descriptor back. */
        public void detach() {
            waitFor(0);
            watches.remove(token);
        }

        /** Closes the descriptor. Repeating it does nothing. */
        public void close() {
            if (watches.remove(token) != null) {
                // A child between fork and exec shares the file, so closing alone may not end the watch.
                waitFor(0);
                Descriptors.close(fd);
            }
        }
    }
}
