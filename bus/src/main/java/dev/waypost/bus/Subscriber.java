package dev.waypost.bus;

import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Arrival;
import dev.waypost.bus.internal.transport.Feed;
import dev.waypost.bus.internal.transport.Topics;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads of one subscription. What waits for them is bounded by the group's prefetch. */
final class Subscriber<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Subscriber.class);
    private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(2);

    private final Parts parts;
    private final Destination destination;
    private final Subscription<T> subscription;
    private final ExecutorService workers;
    private final AtomicInteger running = new AtomicInteger();
    private final ReentrantLock permitLine = new ReentrantLock();
    private volatile boolean paused;
    private volatile boolean abandoned;

    Subscriber(Parts parts, Destination destination, Subscription<T> subscription) {
        this.parts = parts;
        this.destination = destination;
        this.subscription = subscription;
        var threads = new AtomicInteger();
        var application = Thread.currentThread().getContextClassLoader();
        this.workers = Executors.newFixedThreadPool(subscription.concurrency, work -> {
            var thread = parts.handlerThreads().newThread(work);
            thread.setName("waypost-" + subscription.group + "-" + threads.incrementAndGet());
            thread.setContextClassLoader(application);
            return thread;
        });
    }

    Subscription<T> subscription() {
        return subscription;
    }

    int running() {
        return running.get();
    }

    boolean takesTopic(String topic) {
        return subscription.topics.stream().anyMatch(pattern -> Topics.overlap(pattern, topic));
    }

    /** The broker filters too, but by the bindings of every version that is running. */
    boolean takesTags(List<String> tags) {
        return (subscription.allTags || subscription.tags.isEmpty())
                ? tags.containsAll(subscription.tags)
                : !Collections.disjoint(tags, subscription.tags);
    }

    void accept(Feed feed, Arrival arrival) {
        try {
            workers.execute(() -> destination.settling(arrival, () -> work(feed, arrival)));
        } catch (RejectedExecutionException e) {
            LOG.trace("Closing gives the message back", e);
        }
    }

    private void work(Feed feed, Arrival arrival) {
        if (awaitTurn(feed, arrival)) {
            running.incrementAndGet();
            try {
                new Attempt<>(parts, destination, subscription, arrival, () -> abandoned).run();
            } finally {
                running.decrementAndGet();
            }
        }
    }

    private boolean awaitTurn(Feed feed, Arrival arrival) {
        var rate = subscription.rate;
        if (rate == null) {
            return mayStart(arrival);
        }
        long pauseMillis = Math.max(1, Math.min(rate.period().toMillis() / rate.limit(), 50));
        permitLine.lock();
        try {
            while (mayStart(arrival) && !feed.tryPermit(subscription.topics.get(0), rate.limit(), rate.period())) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pauseMillis));
            }
        } finally {
            permitLine.unlock();
        }
        return mayStart(arrival);
    }

    /** A message that the broker has taken back may be overtaken by its key's next one by now. */
    private boolean mayStart(Arrival arrival) {
        return !paused && arrival.isHeld();
    }

    void pause() {
        paused = true;
        workers.shutdown();
    }

    void awaitEnd(Deadline deadline) {
        try {
            if (!workers.awaitTermination(deadline.left().toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.warn("{} is still running at shutdown, and is interrupted", subscription);
                abandon();
                workers.awaitTermination(AFTER_INTERRUPT.toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            abandon();
            Thread.currentThread().interrupt();
        }
    }

    private void abandon() {
        abandoned = true;
        workers.shutdownNow();
    }
}
