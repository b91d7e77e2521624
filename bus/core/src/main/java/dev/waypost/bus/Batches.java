package dev.waypost.bus;

import dev.waypost.bus.internal.transport.Arrival;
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
final class Batches {
    private static final long BETWEEN_LOOKS_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final BlockingQueue<Waiting> loose = new LinkedBlockingQueue<>();
    private final Queue<List<Arrival>> formed = new ConcurrentLinkedQueue<>();

    /** Only one thread gathers at a time. Otherwise each would get a part of what could be one batch. */
    private final ReentrantLock gathering = new ReentrantLock();

    private record Waiting(Arrival arrival, long sinceNanos) {}

    void add(Arrival arrival) {
        loose.add(new Waiting(arrival, System.nanoTime()));
    }

    /** Queues a part of a split batch. It runs as it is, and no other message joins it. */
    void addFormed(List<Arrival> batch) {
        formed.add(batch);
    }

    boolean isEmpty() {
        return loose.isEmpty() && formed.isEmpty();
    }

    Optional<List<Arrival>> takeFormed() {
        return Optional.ofNullable(formed.poll());
    }

    /**
     * Waits for a full batch, but only until its first message has waited {@code maxWait}, or {@code wanted} is false.
     */
    List<Arrival> gather(int size, Duration maxWait, BooleanSupplier wanted) {
        var batch = new ArrayList<Waiting>();
        gathering.lock();
        try {
            loose.drainTo(batch, size);
            while (!batch.isEmpty() && batch.size() < size && wanted.getAsBoolean()) {
                long leftNanos = batch.get(0).sinceNanos() + maxWait.toNanos() - System.nanoTime();
                var next = loose.poll(Math.min(leftNanos, BETWEEN_LOOKS_NANOS), TimeUnit.NANOSECONDS);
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
        return batch.stream().map(Waiting::arrival).toList();
    }

    List<Arrival> takeAll() {
        var all = new ArrayList<Arrival>();
        Stream.generate(formed::poll).takeWhile(Objects::nonNull).forEach(all::addAll);
        Stream.generate(loose::poll).takeWhile(Objects::nonNull).forEach(it -> all.add(it.arrival()));
        return all;
    }
}
