package dev.waypost.engine.queue;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.budget.StateMemory;
import dev.waypost.engine.fact.Fact;
import dev.waypost.engine.fact.Recorder;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.tally.Count;
import dev.waypost.engine.tally.Tallies;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.checkpoint.Sweep;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Index;
import dev.waypost.store.index.Pages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.Object2LongCounterMap;
import org.jspecify.annotations.Nullable;

/** All queues, and the methods that record facts about them and their messages. A queue's id is never used again. */
public final class Queues {
    private final Recorder recorder;
    private final Pages pages;
    private final Agenda agenda;
    private final Tallies tallies;
    private final StateMemory memory;
    private final Long2ObjectHashMap<Queue> byId = new Long2ObjectHashMap<>();
    private final Map<String, Map<String, Queue>> byHostAndName = new HashMap<>();
    private final NavigableMap<Long, Queue> inOrderOfId = new TreeMap<>();
    private final List<Consumer<Queue>> declarationListeners = new ArrayList<>();
    private final List<Consumer<Queue>> reconfigurationListeners = new ArrayList<>();
    private final List<Consumer<Queue>> adoptionListeners = new ArrayList<>();
    private final List<Consumer<Queue>> ttlRaiseListeners = new ArrayList<>();
    private final List<Consumer<Queue>> deletionListeners = new ArrayList<>();
    private final List<Consumer<Queue>> purgeListeners = new ArrayList<>();
    private final List<BiConsumer<Queue, Place>> goneListeners = new ArrayList<>();
    private final Sweep<Queue> sweep = new Sweep<>(QueueDescription::addTo);
    private final Object2LongCounterMap<String> ledgerSizesByHost = new Object2LongCounterMap<>(0);
    private long nextId;
    private long ledgerSize;

    public Queues(Recorder recorder, Pages pages, Agenda agenda, Tallies tallies, StateMemory memory) {
        this.recorder = recorder;
        this.pages = pages;
        this.agenda = agenda;
        this.tallies = tallies;
        this.memory = memory;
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

    public List<Queue> all() {
        return List.copyOf(byId.values());
    }

    public List<Queue> in(String host) {
        return List.copyOf(byHostAndName.getOrDefault(host, Map.of()).values());
    }

    public Stream<Queue> from(long id) {
        // The stream of a tail map would first count it all.
        return Stream.iterate(
                        inOrderOfId.ceilingEntry(id), Objects::nonNull, at -> inOrderOfId.higherEntry(at.getKey()))
                .map(Map.Entry::getValue);
    }

    /** Throws a refusal if there is no such queue. */
    public Queue require(String host, String name) {
        Queue queue = find(host, name);
        if (queue == null) {
            throw Refusal.notFound(Resource.queue(name, host));
        }
        return queue;
    }

    public int countIn(String host) {
        return byHostAndName.getOrDefault(host, Map.of()).size();
    }

    public int count() {
        return byId.size();
    }

    /** How many messages, over all queues, are unacked, requeued or waiting to be dead-lettered. */
    public long ledgerSize() {
        return ledgerSize;
    }

    public long ledgerSize(String host) {
        return ledgerSizesByHost.get(host);
    }

    /** Listeners are not called during replay: the facts that they recorded are in the journal too. */
    public void onDeletion(Consumer<Queue> listener) {
        deletionListeners.add(listener);
    }

    public void onDeclaration(Consumer<Queue> listener) {
        declarationListeners.add(listener);
    }

    public void onReconfiguration(Consumer<Queue> listener) {
        reconfigurationListeners.add(listener);
    }

    /** Called when a queue that a client declared becomes one of the {@link OwnQueues}. */
    public void onAdoption(Consumer<Queue> listener) {
        adoptionListeners.add(listener);
    }

    /** Called when a queue that holds messages gets a longer time to live, or none. */
    public void onTtlRaise(Consumer<Queue> listener) {
        ttlRaiseListeners.add(listener);
    }

    public void onPurge(Consumer<Queue> listener) {
        purgeListeners.add(listener);
    }

    public void onGone(BiConsumer<Queue, Place> listener) {
        goneListeners.add(listener);
    }

    /** For the {@link OwnQueues}, which the broker declares when it first needs them, unless a client has. */
    public Queue findOrDeclare(String host, String name, boolean durable) {
        return findOrDeclare(host, new QueueDeclaration(name, durable, false, false, FieldTable.EMPTY));
    }

    public Queue findOrDeclare(String host, QueueDeclaration declaration) {
        Queue queue = find(host, declaration.name());
        if (queue == null) {
            return declare(host, declaration, true);
        }
        if (!queue.isBrokersOwn()) {
            record(new QueueFacts.OwnerSet(queue.id(), true), queue);
            adoptionListeners.forEach(listener -> listener.accept(queue));
        }
        return queue;
    }

    /** Declares a queue on behalf of a client. */
    public Queue declare(String host, QueueDeclaration declaration) {
        return declare(host, declaration, false);
    }

    private Queue declare(String host, QueueDeclaration declaration, boolean byBroker) {
        long id = nextId;
        recorder.record(new QueueFacts.Declared(id, host, declaration), this, declaration.durable());
        Queue queue = get(id);
        if (queue.isBrokersOwn() != byBroker) {
            record(new QueueFacts.OwnerSet(id, byBroker), queue);
        }
        declarationListeners.forEach(listener -> listener.accept(queue));
        return queue;
    }

    /** Settings only guide decisions, so a change of settings is not recorded as a fact. */
    public void reconfigure(Queue queue, QueueSettings settings) {
        if (!settings.equals(queue.settings())) {
            boolean raisesTtl = settings.messageTtlMillis() > queue.settings().messageTtlMillis();
            queue.reconfigure(settings);
            if (raisesTtl && !queue.isEmpty()) {
                ttlRaiseListeners.forEach(listener -> listener.accept(queue));
            }
            reconfigurationListeners.forEach(listener -> listener.accept(queue));
            agenda.touch(queue);
        }
    }

    public void notePolicy(Queue queue, long policyHash) {
        if (queue.policyHash() != policyHash) {
            record(new QueueFacts.PolicySet(queue.id(), policyHash), queue);
        }
    }

    /**
     * Records that messages enqueued up to this time keep at least the queue's current TTL, even if it is lowered
     * later.
     */
    public void keepForPresentTtl(Queue queue, long enteredByMillis) {
        TtlRaises raises =
                queue.ttlRaises().with(enteredByMillis, queue.settings().messageTtlMillis());
        record(new QueueFacts.TtlRaisesSet(queue.id(), raises), queue);
    }

    /** Call only for an empty queue. */
    public void forgetTtlRaises(Queue queue) {
        record(new QueueFacts.TtlRaisesSet(queue.id(), TtlRaises.NONE), queue);
    }

    public void delete(Queue queue) {
        record(new QueueFacts.Deleted(queue.id(), queue.host(), queue.name()), queue);
        deletionListeners.forEach(listener -> listener.accept(queue));
    }

    public void purge(Queue queue) {
        record(new QueueFacts.Purged(queue.id()), queue);
        purgeListeners.forEach(listener -> listener.accept(queue));
    }

    public Place enqueue(Queue queue, int priority, Entry entry) {
        Place place = queue.nextPlace(priority, entry);
        record(new MessageFacts.Enqueued(queue.id(), priority, place.offset(), entry), queue);
        queue.tally().count(Count.ENQUEUED);
        agenda.touch(queue);
        return place;
    }

    public void move(Queue queue, Place place, Standing to, Cause cause) {
        move(queue, place, to, new Reason(cause));
    }

    public void move(Queue queue, Place place, Standing to, Reason reason) {
        record(new MessageFacts.Moved(queue.id(), place, to, reason), queue);
        Count count = reason.cause().count();
        if (count != null) {
            queue.tally().count(count);
        }
        if (to == Standing.GONE) {
            goneListeners.forEach(listener -> listener.accept(queue, place));
        }
    }

    /** Marks a message for dead-lettering if its queue has a dead-letter exchange, and otherwise drops it. */
    public void kill(Queue queue, Place place, Cause cause) {
        move(queue, place, queue.settings().deadLetterExchange() == null ? Standing.GONE : Standing.DYING, cause);
    }

    public void describe(Snapshot snapshot) {
        snapshot.add(new QueueFacts.IdsUsed(nextId));
        sweep.begin(snapshot);
    }

    Queue get(long id) {
        return requireNonNull(byId.get(id), "a fact names a queue that does not exist");
    }

    void add(long id, String host, QueueDeclaration declaration) {
        Queue queue = new Queue(id, host, declaration, tallies.within(host), memory.of(host), this::newIndex, sweep);
        byId.put(id, queue);
        inOrderOfId.put(id, queue);
        byHostAndName.computeIfAbsent(host, unused -> new HashMap<>()).put(queue.name(), queue);
        useIdsBelow(id + 1);
    }

    void remove(Queue queue) {
        byId.remove(queue.id());
        inOrderOfId.remove(queue.id());
        requireNonNull(byHostAndName.get(queue.host())).remove(queue.name());
    }

    void useIdsBelow(long id) {
        nextId = Math.max(nextId, id);
    }

    /**
     * Every fact changes its queue through this method, which keeps a running checkpoint and the in-flight totals
     * correct.
     */
    void change(long id, Consumer<Queue> change) {
        Queue queue = get(id);
        queue.beforeChange();
        int before = queue.ledgerSize();
        change.accept(queue);
        int growth = queue.ledgerSize() - before;
        if (growth != 0) {
            ledgerSize += growth;
            ledgerSizesByHost.addAndGet(queue.host(), growth);
        }
    }

    public static long indexId(long queueId, int priority) {
        return queueId << Byte.SIZE | priority;
    }

    private Index<Entry> newIndex(Queue queue, int priority) {
        return pages.newIndex(indexId(queue.id(), priority), Entry.LAYOUT, () -> agenda.touch(queue));
    }

    private void record(Fact<Queues> fact, Queue queue) {
        recorder.record(fact, this, queue.declaration().durable());
    }
}
