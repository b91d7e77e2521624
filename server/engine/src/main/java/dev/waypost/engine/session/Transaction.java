package dev.waypost.engine.session;

import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.budget.MemoryCharge;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.queue.Queue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a transactional channel has done since it last committed or rolled back. Its messages are already stored. */
public final class Transaction {
    /** The overhead that each publish adds to the transaction's size, beyond its own bytes. */
    private static final int PUBLISH_SIZE_BYTES = 512;
    // The heap that is taken until the commit.
    private static final int PUBLISH_BYTES = 250;
    private static final int OPERATION_BYTES = 120;

    private final long stage;
    private final TransactionLimits limits;
    private final MemoryCharge memory;
    private final List<Runnable> preconditions = new ArrayList<>();
    private final List<Runnable> commitSteps = new ArrayList<>();
    private final List<Delivery> pendingAcks = new ArrayList<>();
    private final Map<Queue, Load> loads = new LinkedHashMap<>();
    private final Set<QueuedId> ids = new HashSet<>();
    private final Map<String, String> checkQueues = new HashMap<>();
    private final Map<String, Boolean> decisions = new HashMap<>();
    private long sizeBytes;
    private long operations;
    private long memoryBytes;
    private long preparedBytes;
    private long newIds;

    public Transaction(long stage, TransactionLimits limits, MemoryAccount account) {
        this.stage = stage;
        this.limits = limits;
        this.memory = new MemoryCharge(account);
    }

    /** The stage that keeps the transaction's blobs from being compacted away. */
    public long stage() {
        return stage;
    }

    /** Checks that run before the commit has changed anything. Each may refuse the commit. */
    public List<Runnable> preconditions() {
        return preconditions;
    }

    /** What a commit does, in order. */
    public List<Runnable> commitSteps() {
        return commitSteps;
    }

    /** The deliveries that a commit settles. */
    public List<Delivery> pendingAcks() {
        return pendingAcks;
    }

    /** How much a commit adds to each queue. */
    public Map<Queue, Load> loads() {
        return loads;
    }

    /**
     * Counts a message against a queue, unless it is a duplicate of one that is counted already.
     *
     * @param id null unless the queue de-duplicates
     */
    public void addLoad(Queue queue, @Nullable IdHash id, int bodyBytes) {
        if (id == null || ids.add(new QueuedId(queue, id))) {
            loads.merge(
                    queue,
                    new Load(1, bodyBytes),
                    (sum, one) -> new Load(sum.messages() + 1, sum.bytes() + one.bytes()));
        }
    }

    /** The queues for which the commit stores a de-duplication id, each listed once for each id. */
    public List<Queue> queuesTakingIds() {
        return ids.stream().map(QueuedId::queue).toList();
    }

    /**
     * Counts a publish, or refuses it.
     *
     * @param keepsHead whether its properties and headers stay in memory until the commit
     */
    public void countPublish(Message message, int queueCount, boolean keepsHead) {
        sizeBytes += message.totalBytes() + (long) PUBLISH_SIZE_BYTES;
        limits.checkSize(sizeBytes);
        memoryBytes += PUBLISH_BYTES + (keepsHead ? message.headMemoryBytes() : 0);
        countOperations(Math.max(1, queueCount));
    }

    /** Counts work that its commit will do, or refuses it. */
    public void countOperations(long count) {
        operations += count;
        limits.checkOperations(operations);
        memoryBytes += count * OPERATION_BYTES;
        memory.set(memoryBytes);
    }

    /** Call once it is committed or rolled back. */
    public void end() {
        memory.set(0);
    }

    /** Returns the new total of cancellation and decision ids that the commit may store. */
    public long addNewIds(long count) {
        newIds += count;
        return newIds;
    }

    /** Returns the memory that all of its prepared messages will take. */
    public long addPreparedBytes(long bytes) {
        preparedBytes += bytes;
        return preparedBytes;
    }

    /** The first check queue that this transaction named for a two-phase id: the given queue, if there was none yet. */
    public String firstCheckQueue(String id, String queue) {
        return checkQueues.computeIfAbsent(id, unused -> queue);
    }

    /** Whether this transaction's first decision on a two-phase id, which may be the given one, was to commit. */
    public boolean firstDecision(String id, boolean commits) {
        return decisions.computeIfAbsent(id, unused -> commits);
    }

    /** Whether it has committed a two-phase id. */
    public boolean commits(String id) {
        return decisions.getOrDefault(id, false);
    }

    public record Load(long messages, long bytes) {}

    private record QueuedId(Queue queue, IdHash id) {}
}
