package dev.waypost.bus.internal.consume;

import static java.util.Objects.requireNonNull;

import dev.waypost.bus.internal.input.TopicPatterns;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.InboundMessage;
import dev.waypost.bus.internal.transport.QueueConsumer;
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
final class SubscriptionExecutor<T> {
    private static final Logger LOG = LoggerFactory.getLogger(SubscriptionExecutor.class);
    private static final Duration WAIT_AFTER_INTERRUPT = Duration.ofSeconds(2);

    /** With every thread busy and no handler started for this long, waiting messages go to other instances. */
    private static final Duration STALLED_AFTER = Duration.ofSeconds(10);

    /** How many threads may be added to replace handlers that ignore the interrupt at their timeout. */
    private static final int MAX_SPARE_THREADS = 16;

    private final GroupQueues queues;
    private final AttemptContext context;
    private final SubscriptionSpec<T> subscription;
    private final ThreadPoolExecutor workers;
    private final Duration stalledAfter;
    private final Set<HandlerAttempt<T>> attempts = ConcurrentHashMap.newKeySet();
    private final BatchAccumulator accumulator = new BatchAccumulator();
    private final AtomicInteger running = new AtomicInteger();
    private final ReentrantLock permitLock = new ReentrantLock();
    private volatile Deadline stallsAt;
    private volatile boolean paused;
    private volatile boolean stopping;
    private volatile boolean abandoned;

    SubscriptionExecutor(
            SubscriptionSpec<T> subscription, GroupQueues queues, ConsumerSettings settings, AttemptContext context) {
        this.queues = queues;
        this.context = context;
        this.subscription = subscription;
        this.stalledAfter = Collections.min(List.of(STALLED_AFTER, settings.deliveryTimeout()));
        this.stallsAt = Deadline.in(stalledAfter);
        var threads = new AtomicInteger();
        var classLoader = Thread.currentThread().getContextClassLoader();
        this.workers = new ThreadPoolExecutor(
                subscription.concurrency(),
                subscription.concurrency(),
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                work -> {
                    var thread = settings.handlerThreads().newThread(work);
                    thread.setName("waypost-" + subscription.group() + "-" + threads.incrementAndGet());
                    thread.setContextClassLoader(classLoader);
                    return thread;
                });
    }

    SubscriptionSpec<T> subscription() {
        return subscription;
    }

    int running() {
        return running.get();
    }

    boolean matchesTopic(String topic) {
        return subscription.topics().stream().anyMatch(pattern -> TopicPatterns.overlap(pattern, topic));
    }

    /** The broker filters too, but by the bindings of every instance. */
    boolean matches(String topic, List<String> tags) {
        return subscription.bindings().stream().anyMatch(binding -> GroupBindings.matches(binding, topic, tags));
    }

    boolean isPaused() {
        return paused;
    }

    void setPaused(boolean paused) {
        this.paused = paused;
    }

    /** False while the subscription is paused or stalled. */
    boolean isAccepting() {
        return !paused && !(running.get() >= workers.getCorePoolSize() && stallsAt.hasPassed());
    }

    Optional<String> problem() {
        return hungCount() >= subscription.concurrency() + MAX_SPARE_THREADS
                ? Optional.of("All of its threads are hung in handlers that have timed out")
                : Optional.empty();
    }

    void accept(QueueConsumer consumer, InboundMessage inbound) {
        if (subscription.batch() == null) {
            submit(new Task(
                    inbound, () -> DeliverySettler.settleOrRetry(List.of(inbound), () -> work(consumer, inbound))));
        } else {
            accumulator.add(inbound);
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

    private record Task(InboundMessage inbound, Runnable work) implements Runnable {
        @Override
        public void run() {
            work.run();
        }
    }

    /** Removes and returns the messages that wait for a thread. */
    List<InboundMessage> drainWaiting() {
        var waiting = new ArrayList<Runnable>();
        workers.getQueue().drainTo(waiting);
        return subscription.batch() == null
                ? waiting.stream().map(task -> ((Task) task).inbound()).toList()
                : accumulator.takeAll();
    }

    private void work(QueueConsumer consumer, InboundMessage inbound) {
        if (awaitPermit(consumer, inbound)) {
            runAlone(inbound);
        } else {
            requeue(inbound);
        }
    }

    /**
     * Every message submits this task, but one run handles many messages. So a run clears the queued tasks, and submits
     * one again if more messages wait.
     */
    private void workOnNextBatch() {
        var batch = requireNonNull(subscription.batch());
        var messages = accumulator
                .takeFormed()
                .orElseGet(() -> accumulator.gather(batch.maxSize(), batch.maxWait(), () -> !paused && !stopping));
        workers.getQueue().clear();
        if (!accumulator.isEmpty()) {
            submit(this::workOnNextBatch);
        }
        DeliverySettler.settleOrRetry(messages, () -> runBatch(messages));
    }

    private void runBatch(List<InboundMessage> messages) {
        var ready = new ArrayList<InboundMessage>();
        for (var inbound : messages) {
            if (mayStart(inbound)) {
                ready.add(inbound);
            } else {
                requeue(inbound);
            }
        }
        if (ready.size() <= 1) {
            ready.forEach(this::runAlone);
            return;
        }
        var attempt = new BatchAttempt<>(context, queues, subscription, () -> abandoned, ready);
        run(attempt);
        for (var part : attempt.remainder()) {
            accumulator.addFormed(part);
            submit(this::workOnNextBatch);
        }
    }

    private void requeue(InboundMessage inbound) {
        if (!stopping) {
            // The subscription has just been paused. If the broker has taken the message back, this does nothing.
            inbound.retry(Duration.ZERO, "Its subscription was paused in this instance", false);
        }
    }

    private void runAlone(InboundMessage inbound) {
        run(new SingleAttempt<>(context, queues, subscription, () -> abandoned, inbound));
    }

    private void run(HandlerAttempt<T> attempt) {
        attempts.add(attempt);
        stallsAt = Deadline.in(stalledAfter);
        running.incrementAndGet();
        try {
            attempt.run();
        } catch (RuntimeException | Error e) {
            // The caller settles the message now, so the timeout must not.
            attempt.timeout.finishInTime();
            throw e;
        } finally {
            running.decrementAndGet();
            attempt.timeout.detachThread();
            if (attempt.timeout.isOver()) {
                attempts.remove(attempt);
            }
            if (attempt.timeout.hasExpired()) {
                replaceHungThreads();
            }
        }
    }

    void enforceTimeouts() {
        attempts.forEach(HandlerAttempt::enforceTimeout);
        attempts.removeIf(attempt -> attempt.timeout.isOver());
        replaceHungThreads();
    }

    private int hungCount() {
        return (int)
                attempts.stream().filter(attempt -> attempt.timeout.isHung()).count();
    }

    private synchronized void replaceHungThreads() {
        int size = subscription.concurrency() + Math.min(hungCount(), MAX_SPARE_THREADS);
        if (size > workers.getCorePoolSize()) {
            workers.setMaximumPoolSize(size);
            workers.setCorePoolSize(size);
        } else if (size < workers.getCorePoolSize()) {
            workers.setCorePoolSize(size);
            workers.setMaximumPoolSize(size);
        }
    }

    private boolean awaitPermit(QueueConsumer consumer, InboundMessage inbound) {
        var rate = subscription.rate();
        if (rate == null) {
            return mayStart(inbound);
        }
        long pauseMillis = Math.max(1, Math.min(rate.period().toMillis() / rate.limit(), 50));
        permitLock.lock();
        try {
            while (mayStart(inbound)
                    && !consumer.tryPermit(subscription.topics().get(0), rate.limit(), rate.period())) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pauseMillis));
            }
        } finally {
            permitLock.unlock();
        }
        return mayStart(inbound);
    }

    /** Once the broker has taken a message back, the next message of its key may already be running. */
    private boolean mayStart(InboundMessage inbound) {
        return !paused && !stopping && inbound.isInFlight();
    }

    void stop() {
        stopping = true;
        workers.shutdown();
    }

    void awaitTermination(Deadline deadline) {
        try {
            if (!workers.awaitTermination(deadline.left().toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.warn("{} is still running at shutdown, and is interrupted", subscription);
                abandon();
                workers.awaitTermination(WAIT_AFTER_INTERRUPT.toMillis(), TimeUnit.MILLISECONDS);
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
