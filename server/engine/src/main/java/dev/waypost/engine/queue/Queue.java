package dev.waypost.engine.queue;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.MessageCounters;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.checkpoint.IncrementalSnapshotter;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.PagedIndex;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One queue's messages. Only facts change them, on the engine's thread.
 *
 * <p>A message is <em>ready</em> if it is in a ready index or requeued, and <em>queued</em> if it is ready or parked.
 * It is <em>in flight</em> if it is unacked, requeued or waiting to be dead-lettered: those are objects on the heap.
 */
public final class Queue {
    /** The heap of each priority level above the lowest, from its first message on. */
    public static final int LEVEL_BYTES = 800;

    /** The heap of a queue, including its lowest priority level, its timers and its counters. */
    private static final int QUEUE_BYTES = 1850;

    private static final QueueSettings PLAIN = QueueSettings.of(ArgumentReader.lenient(FieldTable.EMPTY));

    private final long id;
    private final String host;
    private final QueueDeclaration declaration;
    private final MessageCounters counters;
    private final StateMemory.HostAccount memory;
    private final BiFunction<Queue, Integer, PagedIndex<IndexEntry>> newIndex;
    /** Highest priority first, each made when its first message arrives. */
    private final List<PriorityLevel> levels = new ArrayList<>(1);

    private final Map<QueuedMessage, MoveReason> deadLettering = new LinkedHashMap<>();
    private final long declaredTtlMillis;
    private final IncrementalSnapshotter<Queue>.Member checkpointed;

    private QueueSettings settings;
    private TtlRaises ttlRaises = TtlRaises.NONE;
    private boolean systemQueue;
    private long policyHash;
    private long ownerId;
    private QueuePlace place = QueuePlace.of(Shards.METADATA, Shards.METADATA);
    private long queuedCount;
    private long deadLetterCount;
    private long queuedBytes;
    private long parkedMemoryBytes;
    private long dequeuedCount;
    private int inFlightCount;
    private boolean deleted;
    // The run queue's flags. They are fields here because they are checked for every message.
    boolean woken;
    boolean deferred;
    /** Its place in {@link QueuesHeldByClients}, for the same reason. */
    int heldIndex = QueuesHeldByClients.ABSENT;

    Queue(
            long id,
            String host,
            QueueDeclaration declaration,
            MessageCounters counters,
            StateMemory.HostAccount memory,
            BiFunction<Queue, Integer, PagedIndex<IndexEntry>> newIndex,
            IncrementalSnapshotter<Queue> snapshotter) {
        this.counters = counters;
        this.id = id;
        this.host = host;
        this.declaration = declaration;
        this.settings = declaration.arguments().equals(FieldTable.EMPTY)
                ? PLAIN
                : QueueSettings.of(ArgumentReader.lenient(declaration.arguments()));
        this.declaredTtlMillis = settings.messageTtlMillis();
        this.systemQueue = SystemQueues.isSystemByDefault(declaration);
        this.newIndex = newIndex;
        this.memory = memory;
        memory.add(memoryBytes(host, declaration));
        this.checkpointed = snapshotter.add(this);
    }

    /** The heap that such a queue takes while it has one priority level. Its settings copy some of its arguments. */
    public static long memoryBytes(String host, QueueDeclaration declaration) {
        return QUEUE_BYTES
                + 2L * (host.length() + declaration.name().length())
                + 3L * declaration.arguments().bytes().length;
    }

    public long id() {
        return id;
    }

    public String host() {
        return host;
    }

    public String name() {
        return declaration.name();
    }

    public String deadQueueName() {
        return SystemQueues.deadQueueOf(name());
    }

    public ResourceName resource() {
        return ResourceName.queue(name(), host);
    }

    public QueueDeclaration declaration() {
        return declaration;
    }

    public boolean isDurable() {
        return declaration.durable();
    }

    public QueueSettings settings() {
        return settings;
    }

    /** Whether its time to live comes from a policy, and so may be raised or removed. */
    public boolean hasPolicyTtl() {
        return settings.messageTtlMillis() < declaredTtlMillis;
    }

    /** Identifies the policy last applied, so that a start need not match every pattern again. 0 if unknown. */
    public long policyHash() {
        return policyHash;
    }

    /** In a cluster, the connection that an exclusive queue is reserved for. Otherwise 0. */
    public long ownerId() {
        return ownerId;
    }

    /** The shard that has its messages and its consumers. */
    public int shard() {
        return place.shard();
    }

    public QueuePlace place() {
        return place;
    }

    /** Every shard knows every queue. One that is not local stays empty here unless it moves, and what enters it is forwarded. */
    public boolean isLocal() {
        return place.isLocal();
    }

    public TtlRaises ttlRaises() {
        return ttlRaises;
    }

    /** Whether it is one of the {@link SystemQueues}. */
    public boolean isSystemQueue() {
        return systemQueue;
    }

    /** Whether no message is queued or in flight. */
    public boolean isEmpty() {
        return queuedCount == 0 && inFlightCount == 0;
    }

    public MessageCounters counters() {
        return counters;
    }

    /** The memory account of the queue's virtual host. */
    public StateMemory.HostAccount memory() {
        return memory;
    }

    /** The highest priority level, up to the given one, that exists already and so takes no further memory. */
    public int existingLevelUpTo(int priority) {
        for (PriorityLevel level : levels) {
            if (level.priority() <= priority) {
                return level.priority();
            }
        }
        return 0;
    }

    /** How many of the queued messages are dead letters. */
    public long deadLetterCount() {
        return deadLetterCount;
    }

    public boolean isDeleted() {
        return deleted;
    }

    public long queuedCount() {
        return queuedCount;
    }

    /** The total body size of the queued messages. */
    public long queuedBytes() {
        return queuedBytes;
    }

    /** How many of the queued messages wait for their order keys. */
    public long blockedCount() {
        return sumOverParked(parked -> parked.blocked().size());
    }

    /** How many of the queued messages wait for a retry. */
    public long retryingCount() {
        return sumOverParked(parked -> parked.retrying().size());
    }

    /** The heap that the offsets and ages of the parked messages take, which counts as memory for state. */
    public long parkedMemoryBytes() {
        return parkedMemoryBytes;
    }

    public long retryingBytes() {
        return sumOverParked(ParkedMessages::retryingBytes);
    }

    /** The offset of the first message in a priority level's ready index. */
    public long cursor(int priority) {
        return level(priority).readyIndex().head();
    }

    /** Highest priority first. The caller must not change the list. */
    public List<PriorityLevel> levels() {
        return levels;
    }

    public boolean hasReady() {
        for (int i = 0; i < levels.size(); i++) {
            if (levels.get(i).hasReady()) {
                return true;
            }
        }
        return false;
    }

    /** The next ready message. Null if there is none, or while its index entry is being read from disk. */
    public @Nullable QueuedMessage head() {
        boolean oldestGoes = settings.priorities().oldestGoesAfter(dequeuedCount);
        QueuedMessage oldest = null;
        for (int i = 0; i < levels.size(); i++) {
            if (levels.get(i).hasReady()) {
                QueuedMessage head = levels.get(i).head();
                if (head == null || !oldestGoes) {
                    return head;
                }
                oldest = oldest == null
                                || head.entry().address() < oldest.entry().address()
                        ? head
                        : oldest;
            }
        }
        return oldest;
    }

    public boolean isInReadyIndex(QueuedMessage queued) {
        return level(queued.priority()).readyIndex().contains(queued.offset());
    }

    /** Timers and paged lists can outlive a message that is purged or expires, so their owners check this first. */
    public boolean isQueued(QueuedMessage queued) {
        return !deleted && level(queued.priority()).isQueued(queued.offset());
    }

    public boolean isParked(QueuedMessage queued) {
        return !deleted && level(queued.priority()).parked().contains(queued.offset());
    }

    /** The message with the offset that it would get if it were enqueued now. */
    public QueuedMessage atTail(int priority, IndexEntry entry) {
        return new QueuedMessage(priority, level(priority).tail(), entry);
    }

    /** Whether a message that is enqueued now would expire before some message ahead of it. */
    public boolean wouldExpireOutOfOrder(int priority, IndexEntry entry) {
        return entry.expires()
                && entry.expiresAtMillis()
                        < Math.max(level(priority).readyIndex().latestExpiryMillis(), ttlRaises.latestExpiryMillis());
    }

    /** The ready messages of a priority level in order, as far as their entries are in memory. */
    public Stream<IndexEntry> upcoming(int priority) {
        return level(priority).upcoming();
    }

    public List<QueuedMessage> unacked() {
        return levels.stream().flatMap(level -> level.unacked().stream()).toList();
    }

    /** Null unless the message is unacked on a connection that can outlive the leader. */
    public @Nullable DeliveryHolder holderOf(QueuedMessage queued) {
        return level(queued.priority()).holderOf(queued.offset());
    }

    public int requeuedCount() {
        return levels.stream().mapToInt(level -> level.requeued().size()).sum();
    }

    /** The messages that wait to be dead-lettered, oldest first. The caller must not change the map. */
    public Map<QueuedMessage, MoveReason> deadLettering() {
        return deadLettering;
    }

    /** How many messages are unacked, requeued or waiting to be dead-lettered. */
    public int inFlightCount() {
        return inFlightCount;
    }

    void beforeChange() {
        checkpointed.beforeChange();
    }

    void append(int priority, IndexEntry entry) {
        level(priority).readyIndex().append(entry);
        countQueued(1, entry);
    }

    /** Removes a message, whatever its delivery state. */
    void remove(QueuedMessage queued) {
        PriorityLevel level = level(queued.priority());
        long offset = queued.offset();
        if (level.readyIndex().contains(offset)) {
            level.readyIndex().remove(offset);
            dequeuedCount++;
            countQueued(-1, queued.entry());
        } else if (level.removeUnacked(offset) || (!deadLettering.isEmpty() && deadLettering.remove(queued) != null)) {
            inFlightCount--;
        } else if (level.removeRequeued(offset)) {
            inFlightCount--;
            countQueued(-1, queued.entry());
        } else if (level.parked().remove(queued)) {
            updateParkedMemory();
            countQueued(-1, queued.entry());
        } else {
            throw new IllegalStateException(queued + " is not in " + resource());
        }
    }

    void put(QueuedMessage queued, DeliveryState deliveryState, MoveReason reason) {
        switch (deliveryState) {
            case UNACKED -> level(queued.priority()).addUnacked(queued);
            case REQUEUED -> level(queued.priority()).addRequeued(queued);
            case PARKED -> {
                level(queued.priority()).parked().add(queued, reason.cause() == MoveCause.BLOCKED);
                updateParkedMemory();
            }
            case DEAD_LETTERING -> deadLettering.put(queued, reason);
            case REMOVED -> {}
        }
        if (deliveryState == DeliveryState.REQUEUED || deliveryState == DeliveryState.PARKED) {
            countQueued(1, queued.entry());
        }
        if (deliveryState != DeliveryState.REMOVED && deliveryState != DeliveryState.PARKED) {
            inFlightCount++;
        }
    }

    void purge() {
        inFlightCount -= requeuedCount();
        levels.forEach(PriorityLevel::purge);
        restoreCounts(0, 0, 0);
    }

    void delete() {
        checkpointed.remove();
        purge();
        long levelCount = levels.stream().filter(level -> level.priority() > 0).count();
        memory.add(-memoryBytes(host, declaration) - levelCount * LEVEL_BYTES);
        levels.clear();
        deadLettering.clear();
        inFlightCount = 0;
        deleted = true;
    }

    void reconfigure(QueueSettings changed) {
        settings = changed;
    }

    void setTtlRaises(TtlRaises raises) {
        ttlRaises = raises;
    }

    void setPolicyHash(long hash) {
        policyHash = hash;
    }

    void setPlace(QueuePlace changed) {
        place = changed;
    }

    void pad(int priority, long offset, IndexEntry filler) {
        level(priority).readyIndex().padTo(offset, filler);
    }

    void setOwnerId(long connectionId) {
        ownerId = connectionId;
    }

    void setHolder(int priority, long offset, DeliveryHolder holder) {
        level(priority).setHolder(offset, holder);
    }

    void setSystemQueue(boolean isSystem) {
        systemQueue = isSystem;
    }

    void restore(List<PriorityLevel.State> states, long count, long bytes, long deadLetters) {
        states.forEach(state -> level(state.priority()).restore(state));
        restoreCounts(count, bytes, deadLetters);
    }

    private void restoreCounts(long count, long bytes, long deadLetters) {
        deadLetterCount = deadLetters;
        queuedCount = count;
        queuedBytes = bytes;
        updateParkedMemory();
    }

    private void updateParkedMemory() {
        long bytes = sumOverParked(ParkedMessages::memoryBytes);
        memory.add(bytes - parkedMemoryBytes);
        parkedMemoryBytes = bytes;
    }

    private void countQueued(int sign, IndexEntry entry) {
        queuedCount += sign;
        deadLetterCount += entry.deadLetter() ? sign : 0;
        queuedBytes += (long) sign * entry.bodyBytes();
    }

    private long sumOverParked(ToLongFunction<ParkedMessages> measure) {
        long sum = 0;
        for (PriorityLevel level : levels) {
            sum += measure.applyAsLong(level.parked());
        }
        return sum;
    }

    private PriorityLevel level(int priority) {
        int at = 0;
        while (at < levels.size() && levels.get(at).priority() > priority) {
            at++;
        }
        if (at == levels.size() || levels.get(at).priority() != priority) {
            levels.add(at, new PriorityLevel(priority, newIndex.apply(this, priority)));
            memory.add(priority > 0 ? LEVEL_BYTES : 0);
        }
        return levels.get(at);
    }
}
