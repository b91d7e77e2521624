package dev.waypost.engine.session;

import dev.waypost.engine.client.Request;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.route.Arrival;
import java.util.ArrayList;
import java.util.List;

/** What a transactional channel has done since it last committed or rolled back. Its messages are already stored. */
public final class Transaction {
    private final long stage;
    private final List<Publish> publishes = new ArrayList<>();
    private final List<Runnable> notices = new ArrayList<>();
    private final List<Settlement> settlements = new ArrayList<>();
    private long sizeBytes;

    public Transaction(long stage) {
        this.stage = stage;
    }

    /** Keeps the transaction's blobs live. */
    public long stage() {
        return stage;
    }

    public List<Publish> publishes() {
        return publishes;
    }

    /** The returns and direct replies to send on commit. */
    public List<Runnable> notices() {
        return notices;
    }

    public List<Settlement> settlements() {
        return settlements;
    }

    /** Returns the new size. */
    public long grow(long bytes) {
        sizeBytes += bytes;
        return sizeBytes;
    }

    public record Publish(Arrival arrival, List<Queue> queues) {}

    public record Settlement(List<Delivery> deliveries, Request.Verdict verdict) {}
}
