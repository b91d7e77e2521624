package dev.waypost.engine.queue;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.fact.Fact;
import dev.waypost.engine.fact.Recorder;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Index;
import dev.waypost.store.index.Pages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** All queues, and the recording of what happens to them. A queue's id is never used again. */
public final class Queues {
    private final Recorder recorder;
    private final Pages pages;
    private final Agenda agenda;
    private final Long2ObjectHashMap<Queue> byId = new Long2ObjectHashMap<>();
    private final Map<String, Map<String, Queue>> byHostAndName = new HashMap<>();
    private final List<Consumer<Queue>> deletionListeners = new ArrayList<>();
    private long nextId;
    private long ledgerSize;

    public Queues(Recorder recorder, Pages pages, Agenda agenda) {
        this.recorder = recorder;
        this.pages = pages;
        this.agenda = agenda;
    }

    public @Nullable Queue find(String host, String name) {
        return byHostAndName.getOrDefault(host, Map.of()).get(name);
    }

    public List<Queue> all() {
        return List.copyOf(byId.values());
    }

    public int count() {
        return byId.size();
    }

    /** How many messages, over all queues, have left the line and are not gone. */
    public long ledgerSize() {
        return ledgerSize;
    }

    /** For whoever keeps something about a queue in memory. */
    public void onDeletion(Consumer<Queue> listener) {
        deletionListeners.add(listener);
    }

    public Queue declare(String host, QueueDeclaration declaration) {
        long id = nextId;
        recorder.record(new QueueFacts.Declared(id, host, declaration), this, declaration.durable());
        return get(id);
    }

    public void delete(Queue queue) {
        record(new QueueFacts.Deleted(queue.id()), queue);
        deletionListeners.forEach(listener -> listener.accept(queue));
    }

    public void purge(Queue queue) {
        record(new QueueFacts.Purged(queue.id()), queue);
    }

    public void enqueue(Queue queue, int priority, Entry entry) {
        record(new MessageFacts.Enqueued(queue.id(), priority, entry), queue);
        agenda.touch(queue);
    }

    /** A message in line can be moved only from the head of its lane. */
    public void move(Queue queue, Place place, Standing to, Cause cause) {
        record(new MessageFacts.Moved(queue.id(), place, to, cause), queue);
    }

    /** Ends a message's life in this queue: by way of the dead-letter exchange if it has one, else at once. */
    public void kill(Queue queue, Place place, Cause cause) {
        move(queue, place, queue.settings().deadLetterExchange() == null ? Standing.GONE : Standing.DYING, cause);
    }

    public void describe(Snapshot snapshot) {
        recorder.describe(new QueueFacts.IdsUsed(nextId), snapshot);
        for (Queue queue : byId.values()) {
            recorder.describe(new QueueFacts.Declared(queue.id(), queue.host(), queue.declaration()), snapshot);
            queue.dying().forEach((place, cause) -> describe(queue, place, Standing.DYING, cause, snapshot));
            for (Lane lane : queue.lanes()) {
                lane.out().forEach(place -> describe(queue, place, Standing.OUT, Cause.DELIVERED, snapshot));
                lane.returned().forEach(place -> describe(queue, place, Standing.RETURNED, Cause.RELEASED, snapshot));
                Lane.State state = lane.state();
                recorder.describe(new MessageFacts.LaneRestored(queue.id(), state), snapshot);
                snapshot.keep(state.line());
            }
        }
    }

    Queue get(long id) {
        return requireNonNull(byId.get(id), "a fact names a queue that does not exist");
    }

    void add(long id, String host, QueueDeclaration declaration) {
        Queue queue = new Queue(id, host, declaration, this::newIndex);
        byId.put(id, queue);
        byHostAndName.computeIfAbsent(host, unused -> new HashMap<>()).put(queue.name(), queue);
        useIdsBelow(id + 1);
    }

    void remove(Queue queue) {
        byId.remove(queue.id());
        requireNonNull(byHostAndName.get(queue.host())).remove(queue.name());
    }

    void useIdsBelow(long id) {
        nextId = Math.max(nextId, id);
    }

    /** Applies a change to one queue, and keeps the total of the ledgers in step. */
    void change(long id, Consumer<Queue> change) {
        Queue queue = get(id);
        int before = queue.ledgerSize();
        change.accept(queue);
        ledgerSize += queue.ledgerSize() - before;
    }

    private Index newIndex(Queue queue, int priority) {
        return pages.newIndex(queue.id() << Byte.SIZE | priority, () -> agenda.touch(queue));
    }

    private void record(Fact<Queues> fact, Queue queue) {
        recorder.record(fact, this, queue.declaration().durable());
    }

    private void describe(Queue queue, Place place, Standing standing, Cause cause, Snapshot snapshot) {
        recorder.describe(
                new MessageFacts.PlaceRestored(new MessageFacts.Moved(queue.id(), place, standing, cause)), snapshot);
        snapshot.keep(place.entry());
    }
}
