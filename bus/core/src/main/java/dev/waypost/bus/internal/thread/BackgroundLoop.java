package dev.waypost.bus.internal.thread;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that repeats a step. A step that fails is logged and repeated after a second. */
public final class BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundLoop.class);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

    private final Thread thread;
    private final Step step;
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile boolean stopping;

    @FunctionalInterface
    public interface Step {
        /** Does some work, and returns how long to pause. */
        Duration run() throws Exception;
    }

    public BackgroundLoop(String name, Step step) {
        this.step = step;
        this.thread = new Thread(this::run, "waypost-" + name);
        thread.setDaemon(true);
    }

    /** Starts the thread as a non-daemon, which keeps the JVM running. */
    public void startInForeground() {
        thread.setDaemon(false);
        start();
    }

    public void start() {
        thread.start();
    }

    /** Cuts the current or the next pause short. */
    public void wake() {
        if (wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
    }

    /** Lets the current step end, and interrupts it if that takes too long. Returns whether the thread has ended. */
    public boolean stop(Deadline deadline) {
        stopping = true;
        wakeUps.release();
        try {
            thread.join(deadline.left().toMillis() + 1);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        thread.interrupt();
        return !thread.isAlive();
    }

    private void run() {
        boolean failing = false;
        while (!stopping) {
            var pause = PAUSE_AFTER_FAILURE;
            try {
                pause = step.run();
                failing = false;
            } catch (Throwable e) {
                if (!failing && !stopping) {
                    LOG.warn("{} failed, and keeps trying", thread.getName(), e);
                }
                failing = true;
            }
            try {
                if (wakeUps.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS)) {
                    wakeUps.drainPermits();
                }
            } catch (InterruptedException e) {
                LOG.debug("{} was interrupted", thread.getName());
            }
        }
    }
}
