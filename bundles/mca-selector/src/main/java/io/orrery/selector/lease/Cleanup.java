package io.orrery.selector.lease;

/** Closes or uninstalls a component for a job that does not use it, and so must not hang if the component does. */
final class Cleanup {
    private static final long WAIT_MILLIS = 1000;

    private Cleanup() {}

    /** Runs a task on a thread of its own, and waits a short while for it. */
    static void run(Runnable task) {
        var thread = new Thread(task, "orrery-component-cleanup");
        thread.setDaemon(true);
        thread.start();
        try {
            thread.join(WAIT_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
