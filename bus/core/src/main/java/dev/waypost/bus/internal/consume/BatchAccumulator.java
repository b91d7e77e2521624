package dev.waypost.bus.internal.consume;

import dev.waypost.bus.internal.transport.InboundMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Collects a batch subscription's messages into batches. The connection's thread adds, and handler threads take. */
final class BatchAccumulator {
    private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final BlockingQueue<QueuedMessage> unbatched = new LinkedBlockingQueue<>();
    private final Queue<List<InboundMessage>> formed = new ConcurrentLinkedQueue<>();

    /** Only one thread gathers at a time. Otherwise each would get a part of what could be one batch. */
    private final ReentrantLock gathering = new ReentrantLock();

    private record QueuedMessage(InboundMessage inbound, long sinceNanos) {}

    void add(InboundMessage inbound) {
        unbatched.add(new QueuedMessage(inbound, System.nanoTime()));
    }

    /** Queues a part of a split batch. It runs as it is, and no other message joins it. */
    void addFormed(List<InboundMessage> batch) {
        formed.add(batch);
    }

    boolean isEmpty() {
        return unbatched.isEmpty() && formed.isEmpty();
    }

    Optional<List<InboundMessage>> takeFormed() {
        return Optional.ofNullable(formed.poll());
    }

    /**
     * Waits for a full batch, but only until its first message has waited {@code maxWait}, or {@code wanted} is false.
     */
    List<InboundMessage> gather(int size, Duration maxWait, BooleanSupplier wanted) {
        var batch = new ArrayList<QueuedMessage>();
        gathering.lock();
        try {
            unbatched.drainTo(batch, size);
            while (!batch.isEmpty() && batch.size() < size && wanted.getAsBoolean()) {
                long leftNanos = batch.get(0).sinceNanos() + maxWait.toNanos() - System.nanoTime();
                var next = unbatched.poll(Math.min(leftNanos, POLL_INTERVAL_NANOS), TimeUnit.NANOSECONDS);
                if (next != null) {
                    batch.add(next);
                } else if (leftNanos <= 0) {
                    break;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            gathering.unlock();
        }
        return batch.stream().map(QueuedMessage::inbound).toList();
    }

    List<InboundMessage> takeAll() {
        var all = new ArrayList<InboundMessage>();
        Stream.generate(formed::poll).takeWhile(Objects::nonNull).forEach(all::addAll);
        Stream.generate(unbatched::poll).takeWhile(Objects::nonNull).forEach(it -> all.add(it.inbound()));
        return all;
    }
}
