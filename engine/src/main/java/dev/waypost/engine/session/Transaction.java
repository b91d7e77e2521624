package dev.waypost.engine.session;

import dev.waypost.engine.queue.Queue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a transactional channel has done since it last committed or rolled back. Its messages are already stored. */
public final class Transaction {
    private final long stage;
    private final List<Runnable> steps = new ArrayList<>();
    private final List<Delivery> held = new ArrayList<>();
    private final Map<Queue, Load> loads = new LinkedHashMap<>();
    private long sizeBytes;

    public Transaction(long stage) {
        this.stage = stage;
    }

    /** Keeps the transaction's blobs live. */
    public long stage() {
        return stage;
    }

    /** What a commit does, in order. */
    public List<Runnable> steps() {
        return steps;
    }

    /** The deliveries that a commit settles. */
    public List<Delivery> held() {
        return held;
    }

    /** How much a commit adds to each queue. */
    public Map<Queue, Load> loads() {
        return loads;
    }

    public void addLoad(Queue queue, int bodyBytes) {
        loads.merge(
                queue, new Load(1, bodyBytes), (sum, one) -> new Load(sum.messages() + 1, sum.bytes() + one.bytes()));
    }

    /** Returns the new size. */
    public long grow(long bytes) {
        sizeBytes += bytes;
        return sizeBytes;
    }

    public record Load(long messages, long bytes) {}
}
