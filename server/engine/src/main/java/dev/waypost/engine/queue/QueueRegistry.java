package dev.waypost.engine.queue;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.definition.SystemQueues;
import dev.waypost.engine.api.fact.DeliveryState;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.fact.MoveCause;
import dev.waypost.engine.api.fact.MoveReason;
import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.Counter;
import dev.waypost.engine.api.view.HostCounters;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.checkpoint.IncrementalSnapshotter;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexPager;
import dev.waypost.store.index.PagedIndex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.Object2LongCounterMap;
import org.jspecify.annotations.Nullable;

/** All queues, and the methods that record facts about them and their messages. A queue's id is never used again. */
public final class QueueRegistry {
    private final FactRecorder recorder;
    private final @Nullable IndexPager pager;
    private final int ownShard;
    private final int[] countByShard = new int[Shards.MAX];
    private final RunnableQueues runnableQueues;
    private final HostCounters hostCounters;
    private final StateMemory memory;
    private final Long2ObjectHashMap<Queue> byId = new Long2ObjectHashMap<>();
    private final Map<String, Map<String, Queue>> byHostAndName = new HashMap<>();
    private final NavigableMap<Long, Queue> inOrderOfId = new TreeMap<>();
    private final List<Consumer<Queue>> declarationListeners = new ArrayList<>();
    private final List<BiConsumer<Queue, QueueSettings>> reconfigurationListeners = new ArrayList<>();
    private final List<Consumer<Queue>> systemQueueListeners = new ArrayList<>();
    private final List<Consumer<Queue>> ttlRaiseListeners = new ArrayList<>();
    private final List<Consumer<Queue>> deletionListeners = new ArrayList<>();
    private final List<Consumer<Queue>> placementListeners = new ArrayList<>();
    private final List<Consumer<Queue>> purgeListeners = new ArrayList<>();
    private final List<BiConsumer<Queue, QueuedMessage>> removalListeners = new ArrayList<>();
    private final IncrementalSnapshotter<Queue> snapshotter = new IncrementalSnapshotter<>(QueueSnapshot::addTo);
    private final Object2LongCounterMap<String> inFlightCountsByHost = new Object2LongCounterMap<>(0);
    private final QueuesHeldByClients held = new QueuesHeldByClients();
    private final MovingQueues moving;
    private long nextId;
    private long inFlightCount;

    /** Without a pager, its queues can hold no message. */
    public QueueRegistry(
            FactRecorder recorder,
            @Nullable IndexPager pager,
            RunnableQueues runnableQueues,
            HostCounters hostCounters,
            StateMemory memory) {
        this.recorder = recorder;
        this.pager = pager;
        this.ownShard = recorder.shard();
        this.runnableQueues = runnableQueues;
        this.hostCounters = hostCounters;
        this.memory = memory;
        this.moving = new MovingQueues(recorder, this);
    }

    public MovingQueues moving() {
        return moving;
    }

    public RunnableQueues runnableQueues() {
        return runnableQueues;
    }

    public @Nullable Queue find(String host, String name) {
        return byHostAndName.getOrDefault(host, Map.of()).get(name);
    }

    public @Nullable Queue find(long id) {
        return byId.get(id);
    }

    /** The queue that owns the ready index with this {@link #indexId}. */
    public @Nullable Queue findByIndex(long indexId) {
        return indexId < 0 ? null : find(indexId >>> Byte.SIZE);
    }

    public @Nullable PagedIndex<?> findIndex(long indexId) {
        return Stream.ofNullable(findByIndex(indexId))
                .flatMap(queue ->
                        queue.levels().stream().filter(level -> indexId(queue.id(), level.priority()) == indexId))
                .map(level -> level.readyIndex().pages())
                .findFirst()
                .orElse(null);
    }

    public List<Queue> all() {
        return List.copyOf(byId.values());
    }

    /** The queues that are exclusive, or have messages in flight. */
    public List<Queue> held() {
        return held.all();
    }

    public List<Queue> inHost(String host) {
        return List.copyOf(byHostAndName.getOrDefault(host, Map.of()).values());
    }

    public Stream<Queue> fromId(long id) {
        // The stream of a tail map would first count it all.
        return Stream.iterate(
                        inOrderOfId.ceilingEntry(id), Objects::nonNull, at -> inOrderOfId.higherEntry(at.getKey()))
                .map(Map.Entry::getValue);
    }

    /** For a walk over many rounds. Leaves out the queues that are declared or deleted before it gets to them. */
    public Iterator<Queue> walk() {
        long endId = nextId;
        // The stream looks up its first queue now, which may be some rounds before the first step.
        return fromId(0)
                .takeWhile(queue -> queue.id() < endId)
                .filter(queue -> !queue.isDeleted())
                .iterator();
    }

    /** Throws a refusal if there is no such queue. */
    public Queue require(String host, String name) {
        Queue queue = find(host, name);
        if (queue == null) {
            throw Refusal.notFound(ResourceName.queue(name, host));
        }
        return queue;
    }

    public int countIn(String host) {
        return byHostAndName.getOrDefault(host, Map.of()).size();
    }

    public int countOn(int shard) {
        return countByShard[shard];
    }

    public int count() {
        return byId.size();
    }

    /** How many messages, over all queues, are unacked, requeued or waiting to be dead-lettered. */
    public long inFlightCount() {
        return inFlightCount;
    }

    public long inFlightCount(String host) {
        return inFlightCountsByHost.get(host);
    }

    /** Listeners are not called during replay: the facts that they recorded are in the journal too. */
    public void onDeletion(Consumer<Queue> listener) {
        deletionListeners.add(listener);
    }

    public void onDeclaration(Consumer<Queue> listener) {
        declarationListeners.add(listener);
    }

    public void onReconfiguration(Consumer<Queue> listener) {
        onSettingsReplaced((queue, former) -> listener.accept(queue));
    }

    /** As {@link #onReconfiguration}, for a listener that needs the former settings. */
    public void onSettingsReplaced(BiConsumer<Queue, QueueSettings> listener) {
        reconfigurationListeners.add(listener);
    }

    /** Called when a queue that a client declared becomes one of the {@link SystemQueues}. */
    public void onBecomingSystemQueue(Consumer<Queue> listener) {
        systemQueueListeners.add(listener);
    }

    /** Called when a queue that holds messages gets a longer time to live, or none. */
    public void onTtlRaise(Consumer<Queue> listener) {
        ttlRaiseListeners.add(listener);
    }

    /** Called when a queue has been given to another shard. */
    public void onPlacement(Consumer<Queue> listener) {
        placementListeners.add(listener);
    }

    public void onPurge(Consumer<Queue> listener) {
        purgeListeners.add(listener);
    }

    public void onMessageRemoved(BiConsumer<Queue, QueuedMessage> listener) {
        removalListeners.add(listener);
    }

    /** For the {@link SystemQueues}, which the broker declares when it first needs them, unless a client has. */
    public Queue findOrDeclareSystemQueue(String host, String name, boolean durable) {
        return findOrDeclareSystemQueue(host, new QueueDeclaration(name, durable, false, false, FieldTable.EMPTY));
    }

    public Queue findOrDeclareSystemQueue(String host, QueueDeclaration wanted) {
        QueueDeclaration declaration = usableSystemQueue(host, wanted);
        Queue queue = find(host, declaration.name());
        if (queue == null) {
            return declare(host, declaration, true);
        }
        if (!queue.isSystemQueue()) {
            record(new QueueFacts.QueueOwnerSet(queue.id(), true), queue);
            systemQueueListeners.forEach(listener -> listener.accept(queue));
        }
        return queue;
    }

    /**
     * The wanted declaration, or its substitute if a client's temporary queue has the name. A substitute stays in use
     * until it is empty, so that the messages are never split between two queues.
     */
    public QueueDeclaration usableSystemQueue(String host, QueueDeclaration wanted) {
        Queue existing = find(host, wanted.name());
        boolean isTaken = existing != null && !SystemQueues.canServeAs(existing.declaration(), wanted);
        return isTaken || (!wanted.exclusive() && substituteInUse(host, wanted.name()) != null)
                ? SystemQueues.substituteFor(wanted.name())
                : wanted;
    }

    /** {@code NAME.dead}, or its substitute while that has messages. */
    public @Nullable Queue findDeadQueue(Queue queue) {
        Queue substitute = substituteInUse(queue.host(), queue.deadQueueName());
        return substitute != null ? substitute : find(queue.host(), queue.deadQueueName());
    }

    private @Nullable Queue substituteInUse(String host, String name) {
        Queue substitute = find(host, SystemQueues.substituteFor(name).name());
        return substitute == null || substitute.isEmpty() ? null : substitute;
    }

    /** Declares a queue on behalf of a client. */
    public Queue declare(String host, QueueDeclaration declaration) {
        return declare(host, declaration, false);
    }

    private Queue declare(String host, QueueDeclaration declaration, boolean byBroker) {
        long id = nextId;
        recorder.record(new QueueFacts.QueueDeclared(id, host, declaration), this, declaration.durable());
        Queue queue = get(id);
        if (queue.isSystemQueue() != byBroker) {
            record(new QueueFacts.QueueOwnerSet(id, byBroker), queue);
        }
        declarationListeners.forEach(listener -> listener.accept(queue));
        return queue;
    }

    /** Settings only guide decisions, so a change of settings is not recorded as a fact. */
    public void reconfigure(Queue queue, QueueSettings settings) {
        QueueSettings former = queue.settings();
        if (!settings.equals(former)) {
            queue.reconfigure(settings);
            if (settings.messageTtlMillis() > former.messageTtlMillis() && !queue.isEmpty()) {
                ttlRaiseListeners.forEach(listener -> listener.accept(queue));
            }
            reconfigurationListeners.forEach(listener -> listener.accept(queue, former));
            runnableQueues.wake(queue);
        }
    }

    public void setPolicyHash(Queue queue, long policyHash) {
        if (queue.policyHash() != policyHash) {
            record(new QueueFacts.QueuePolicySet(queue.id(), policyHash), queue);
        }
    }

    /** The queue must be empty. */
    public void place(Queue queue, int shard) {
        if (queue.shard() != shard) {
            record(new QueueFacts.QueuePlaced(queue.id(), shard), queue);
            placementListeners.forEach(listener -> listener.accept(queue));
        }
    }

    public void reserve(Queue queue, long connectionId) {
        if (queue.ownerId() != connectionId) {
            record(new QueueFacts.QueueReserved(queue.id(), connectionId), queue);
        }
    }

    public void setHolder(Queue queue, QueuedMessage unacked, DeliveryHolder holder) {
        record(new QueueFacts.DeliveryHeld(queue.id(), unacked.priority(), unacked.offset(), holder), queue);
    }

    /** Records that messages enqueued by this time keep at least the queue's present TTL, should it be lowered. */
    public void recordTtlRaise(Queue queue, long enteredByMillis) {
        TtlRaises raises =
                queue.ttlRaises().with(enteredByMillis, queue.settings().messageTtlMillis());
        record(new QueueFacts.TtlRaisesSet(queue.id(), raises), queue);
    }

    /** Call only for an empty queue. */
    public void clearTtlRaises(Queue queue) {
        record(new QueueFacts.TtlRaisesSet(queue.id(), TtlRaises.NONE), queue);
    }

    public void delete(Queue queue) {
        recorder.record(
                new MessageFacts.QueueDeleted(queue.id(), queue.host(), queue.name()),
                this,
                QueueRegistry::apply,
                queue.isDurable());
        deletionListeners.forEach(listener -> listener.accept(queue));
    }

    public void purge(Queue queue) {
        recorder.record(new MessageFacts.QueuePurged(queue.id()), this, QueueRegistry::apply, queue.isDurable());
        purgeListeners.forEach(listener -> listener.accept(queue));
    }

    public QueuedMessage enqueue(Queue queue, int priority, IndexEntry entry) {
        QueuedMessage queued = queue.atTail(priority, entry);
        recorder.record(
                new MessageFacts.Enqueued(queue.id(), priority, queued.offset(), entry),
                this,
                QueueRegistry::apply,
                queue.isDurable());
        queue.counters().increment(Counter.ENQUEUED);
        runnableQueues.wake(queue);
        return queued;
    }

    public void move(Queue queue, QueuedMessage queued, DeliveryState to, MoveCause cause) {
        move(queue, queued, to, new MoveReason(cause));
    }

    public void move(Queue queue, QueuedMessage queued, DeliveryState to, MoveReason reason) {
        MessageFacts.Moved fact = new MessageFacts.Moved(queue.id(), queued, to, reason);
        boolean isOnSource = queue.place().isSource();
        boolean wasInIndex = isOnSource && queue.isInReadyIndex(queued);
        recorder.record(fact, this, QueueRegistry::apply, queue.isDurable());
        if (isOnSource) {
            moving.movedOnSource(queue, fact, wasInIndex);
        }
        Counter counter = Counter.of(reason.cause());
        if (counter != null) {
            queue.counters().increment(counter);
        }
        if (to == DeliveryState.REMOVED) {
            removalListeners.forEach(listener -> listener.accept(queue, queued));
        }
    }

    /** Marks a message for dead-lettering if its queue has a dead-letter exchange, and otherwise drops it. */
    public void deadLetter(Queue queue, QueuedMessage queued, MoveCause cause) {
        move(
                queue,
                queued,
                queue.settings().deadLetterExchange() == null ? DeliveryState.REMOVED : DeliveryState.DEAD_LETTERING,
                cause);
    }

    public void addTo(Snapshot snapshot) {
        snapshot.add(new QueueFacts.QueueIdsUsed(nextId));
        snapshotter.begin(snapshot);
    }

    public void apply(MessageFacts.Enqueued fact) {
        change(fact.queueId(), queue -> queue.append(fact.priority(), fact.entry()));
    }

    public void apply(MessageFacts.Moved fact) {
        change(fact.queueId(), queue -> {
            if (fact.reason().cause() != MoveCause.TAKEN_OVER) {
                queue.remove(fact.queued());
            }
            queue.put(fact.queued(), fact.to(), fact.reason());
        });
    }

    public void apply(MessageFacts.QueuePurged fact) {
        change(fact.queueId(), Queue::purge);
    }

    public void apply(MessageFacts.QueueDeleted fact) {
        Queue queue = get(fact.queueId());
        change(queue.id(), Queue::delete);
        held.update(queue);
        moving.update(queue);
        countByShard[queue.shard()]--;
        byId.remove(queue.id());
        inOrderOfId.remove(queue.id());
        requireNonNull(byHostAndName.get(queue.host())).remove(queue.name());
    }

    Queue get(long id) {
        return requireNonNull(byId.get(id), "a fact names a queue that does not exist");
    }

    void add(long id, String host, QueueDeclaration declaration) {
        Queue queue = new Queue(
                id, host, declaration, hostCounters.newChild(host), memory.of(host), this::newIndex, snapshotter);
        queue.setPlace(QueuePlace.of(ownShard, Shards.METADATA));
        countByShard[Shards.METADATA]++;
        byId.put(id, queue);
        inOrderOfId.put(id, queue);
        byHostAndName.computeIfAbsent(host, unused -> new HashMap<>()).put(queue.name(), queue);
        held.update(queue);
        useIdsBelow(id + 1);
    }

    void applyPlace(long id, UnaryOperator<QueuePlace> next) {
        change(id, queue -> {
            countByShard[queue.shard()]--;
            queue.setPlace(next.apply(queue.place()));
            countByShard[queue.shard()]++;
            moving.update(queue);
        });
    }

    void useIdsBelow(long id) {
        nextId = Math.max(nextId, id);
    }

    /** Every fact changes its queue here, which keeps a running checkpoint and the in-flight totals correct. */
    void change(long id, Consumer<Queue> change) {
        Queue queue = get(id);
        queue.beforeChange();
        int before = queue.inFlightCount();
        change.accept(queue);
        int growth = queue.inFlightCount() - before;
        if (growth != 0) {
            inFlightCount += growth;
            inFlightCountsByHost.addAndGet(queue.host(), growth);
            held.update(queue);
        }
    }

    public static long indexId(long queueId, int priority) {
        return queueId << Byte.SIZE | priority;
    }

    private PagedIndex<IndexEntry> newIndex(Queue queue, int priority) {
        return requireNonNull(pager)
                .newIndex(indexId(queue.id(), priority), IndexEntry.LAYOUT, () -> runnableQueues.wake(queue));
    }

    private void record(StateChange<QueueRegistry> fact, Queue queue) {
        recorder.record(fact, this, queue.isDurable());
    }
}
