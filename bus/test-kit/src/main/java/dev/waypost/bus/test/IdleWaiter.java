package dev.waypost.bus.test;

import dev.waypost.TestControl;
import dev.waypost.bus.Bus;
import dev.waypost.bus.Monitor;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Waits until no outbox, queue or handler has work. They cannot all be read at one moment, and work could move from one
 * to another in between. So a reading counts only if no progress was made during it.
 */
final class IdleWaiter {
    private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final TestControl broker;
    private final InstantSource clock;
    private final List<Bus> buses;
    private final LongSupplier progress;

    IdleWaiter(TestControl broker, InstantSource clock, List<Bus> buses, LongSupplier progress) {
        this.broker = broker;
        this.clock = clock;
        this.buses = buses;
        this.progress = progress;
    }

    /** Returns when the broker's next timer is due. */
    long await(Duration timeout) {
        long startNanos = System.nanoTime();
        while (true) {
            long progressBefore = progress.getAsLong();
            long nowMillis = clock.millis();
            var work = new ArrayList<String>();
            buses.forEach(bus -> addUnsent(bus.monitor(), work));
            var activity = broker.activity();
            activity.busyQueues()
                    .forEach(queue -> work.add("the queue " + queue + " has messages that are not settled"));
            if (activity.nextTimerAtMillis() <= nowMillis) {
                work.add("the broker is releasing messages that are due");
            }
            buses.forEach(bus -> addHandlers(bus.monitor(), activity.unconsumedQueues(), work));
            if (progress.getAsLong() != progressBefore) {
                work.add("messages keep flowing");
            }
            if (work.isEmpty()) {
                return activity.nextTimerAtMillis();
            }
            if (Thread.currentThread().isInterrupted()) {
                throw new AssertionError("Interrupted while the bus is not idle: " + String.join("; ", work));
            }
            if (Duration.ofNanos(System.nanoTime() - startNanos).compareTo(timeout) > 0) {
                throw new AssertionError(
                        "The bus is not idle after " + timeout.toMillis() + " ms: " + String.join("; ", work));
            }
            LockSupport.parkNanos(POLL_INTERVAL_NANOS);
        }
    }

    private static void addUnsent(Monitor monitor, List<String> work) {
        var backlog = monitor.backlog();
        if (backlog.waiting() > backlog.stuck()) {
            work.add(backlog.waiting() + " message(s) are in the outbox"
                    + (monitor.broker().connected() ? "" : " of a bus that is not started"));
        }
    }

    private static void addHandlers(Monitor monitor, List<String> unconsumedQueues, List<String> work) {
        for (var it : monitor.subscriptions()) {
            if (it.running() > 0) {
                work.add(it.name() + " is running");
            } else if (!it.paused() && unconsumedQueues.contains(it.queue())) {
                work.add(it.name() + " is not consuming" + (it.problem() == null ? "" : ": " + it.problem()));
            }
        }
    }
}
