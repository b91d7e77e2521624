package dev.waypost.bus;

import static java.util.Objects.requireNonNull;

import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Arrival;
import dev.waypost.bus.internal.transport.Feed;
import dev.waypost.bus.internal.transport.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one subscription's attempts on a pool of handler threads. The group's prefetch bounds the pool's queue. */
final class Subscriber<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Subscriber.class);
    private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(2);

    /** With every thread busy and no handler started for this long, waiting messages go to other instances. */
    private static final Duration STALLED_AFTER = Duration.ofSeconds(10);

    /** How many threads may be added to replace handlers that ignore the interrupt at their timeout. */
    private static final int MAX_SPARE_THREADS = 16;

    private final Parts parts;
    private final Destination destination;
    private final Subscription<T> subscription;
    private final ThreadPoolExecutor workers;
    private final Duration stalledAfter;
    private final Set<TimedWork> attempts = ConcurrentHashMap.newKeySet();
    private final Batches batches = new Batches();
    private final AtomicInteger running = new AtomicInteger();
    private final ReentrantLock permitLine = new ReentrantLock();
    private volatile Deadline stallsAt;
    private volatile boolean paused;
    private volatile boolean stopping;
    private volatile boolean abandoned;

    Subscriber(Parts parts, Destination destination, Subscription<T> subscription) {
        this.parts = parts;
        this.destination = destination;
        this.subscription = subscription;
        this.stalledAfter = Collections.min(List.of(STALLED_AFTER, parts.deliveryTimeout()));
        this.stallsAt = Deadline.in(stalledAfter);
        var threads = new AtomicInteger();
        var application = Thread.currentThread().getContextClassLoader();
        this.workers = new ThreadPoolExecutor(
                subscription.concurrency,
                subscription.concurrency,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                work -> {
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

    /** The broker filters too, but by the bindings of every instance. */
    boolean takes(String topic, List<String> tags) {
        return subscription.bindings.stream().anyMatch(binding -> binding.takes(topic, tags));
    }

    boolean isPaused() {
        return paused;
    }

    void setPaused(boolean paused) {
        this.paused = paused;
    }

    /** False while the subscription is paused or stalled. */
    boolean isTaking() {
        return !paused && !(running.get() >= workers.getCorePoolSize() && stallsAt.hasPassed());
    }

    Optional<String> problem() {
        return hungCount() >= subscription.concurrency + MAX_SPARE_THREADS
                ? Optional.of("All of its threads are hung in handlers that have timed out")
                : Optional.empty();
    }

    void accept(Feed feed, Arrival arrival) {
        if (subscription.batch == null) {
            submit(new Task(arrival, () -> destination.settling(arrival, () -> work(feed, arrival))));
        } else {
            batches.add(arrival);
            submit(this::workOnNextBatch);
        }
    }

    private void submit(Runnable task) {
        try {
            workers.execute(task);
        } catch (RejectedExecutionException e) {
            LOG.trace("Closing gives the message back", e);
        }
    }

    private record Task(Arrival arrival, Runnable work) implements Runnable {
        @Override
        public void run() {
            work.run();
        }
    }

    /** Removes and returns the messages that wait for a thread. */
    List<Arrival> takeWaiting() {
        var waiting = new ArrayList<Runnable>();
        workers.getQueue().drainTo(waiting);
        return subscription.batch == null
                ? waiting.stream().map(task -> ((Task) task).arrival()).toList()
                : batches.takeAll();
    }

    private void work(Feed feed, Arrival arrival) {
        if (awaitTurn(feed, arrival)) {
            runAlone(arrival);
        } else {
            giveBack(arrival);
        }
    }

    /**
     * Every message submits this task, but one run handles many messages. So a run clears the queued tasks, and submits
     * one again if more messages wait.
     */
    private void workOnNextBatch() {
        var batch = requireNonNull(subscription.batch);
        var arrivals = batches.takeFormed()
                .orElseGet(() -> batches.gather(batch.maxSize(), batch.maxWait(), () -> !paused && !stopping));
        workers.getQueue().clear();
        if (!batches.isEmpty()) {
            submit(this::workOnNextBatch);
        }
        destination.settling(arrivals, () -> runBatch(arrivals));
    }

    private void runBatch(List<Arrival> arrivals) {
        var ready = new ArrayList<Arrival>();
        for (var arrival : arrivals) {
            if (mayStart(arrival)) {
                ready.add(arrival);
            } else {
                giveBack(arrival);
            }
        }
        if (ready.size() <= 1) {
            ready.forEach(this::runAlone);
            return;
        }
        var attempt = new BatchAttempt<>(parts, destination, subscription, ready, () -> abandoned);
        run(attempt);
        for (var part : attempt.remainder()) {
            batches.addFormed(part);
            submit(this::workOnNextBatch);
        }
    }

    private void giveBack(Arrival arrival) {
        if (!stopping) {
            // The subscription has just been paused, or else the broker has taken the message back and this does
            // nothing.
            arrival.retry(Duration.ZERO, "Its subscription was paused in this instance", false);
        }
    }

    private void runAlone(Arrival arrival) {
        run(new Attempt<>(parts, destination, subscription, arrival, () -> abandoned));
    }

    private void run(TimedWork attempt) {
        attempts.add(attempt);
        stallsAt = Deadline.in(stalledAfter);
        running.incrementAndGet();
        try {
            attempt.run();
        } catch (RuntimeException | Error e) {
            // The caller settles the message now, so the timeout must not.
            attempt.limit().meet();
            throw e;
        } finally {
            running.decrementAndGet();
            attempt.limit().leaveThread();
            if (attempt.limit().isOver()) {
                attempts.remove(attempt);
            }
            if (attempt.limit().hasExpired()) {
                replaceHungThreads();
            }
        }
    }

    void enforceTimeouts() {
        attempts.forEach(TimedWork::enforceTimeout);
        attempts.removeIf(attempt -> attempt.limit().isOver());
        replaceHungThreads();
    }

    private int hungCount() {
        return (int)
                attempts.stream().filter(attempt -> attempt.limit().isHung()).count();
    }

    private synchronized void replaceHungThreads() {
        int size = subscription.concurrency + Math.min(hungCount(), MAX_SPARE_THREADS);
        if (size > workers.getCorePoolSize()) {
            workers.setMaximumPoolSize(size);
            workers.setCorePoolSize(size);
        } else if (size < workers.getCorePoolSize()) {
            workers.setCorePoolSize(size);
            workers.setMaximumPoolSize(size);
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

    /** Once the broker has taken a message back, the next message of its key may already be running. */
    private boolean mayStart(Arrival arrival) {
        return !paused && !stopping && arrival.isHeld();
    }

    void stop() {
        stopping = true;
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
