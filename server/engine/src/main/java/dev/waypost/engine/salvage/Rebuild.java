package dev.waypost.engine.salvage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.State;
import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.delay.Delay;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.fact.Recorder;
import dev.waypost.engine.id.HostIds;
import dev.waypost.engine.id.Remembered;
import dev.waypost.engine.limit.Expiry;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.order.KeyLimit;
import dev.waypost.engine.order.OrderKeys;
import dev.waypost.engine.policy.PolicyApplier;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Reason;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.retry.Retries;
import dev.waypost.engine.round.Jobs;
import dev.waypost.engine.round.TimeSharing;
import dev.waypost.engine.shelf.Held;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.twophase.Preparation;
import dev.waypost.engine.twophase.PreparedMessage;
import dev.waypost.engine.twophase.UndecidedQueue;
import dev.waypost.store.Store;
import dev.waypost.store.index.Entry;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/** Writes a new data folder with the engine's own code, so that timers, keys and counts are consistent. */
final class Rebuild {
    private static final int UNIT_BYTES = 8 << 20;

    private final Store store;
    private final State former;
    private final State state;
    private final Schedule schedule = new Schedule();
    private final Shelf shelf;
    private final Chronicle chronicle;
    private final Expiry expiry;
    private final OrderKeys keys;
    private final Retries retries;
    private final Delays delays;
    /** The copies in the undecided queue, by their addresses in the former folder. */
    private final Map<Long, Preparation.Copy> undecidedCopies = new HashMap<>();

    private long sealedAddress;

    /** Starts by copying the former state's definitions. */
    Rebuild(Store store, State former, long nowMillis) {
        Agenda agenda = new Agenda();
        this.store = store;
        this.former = former;
        this.state = new State(store, agenda);
        schedule.setTime(nowMillis);
        Definitions.copy(former, state, new Recorder(store.journal()));
        // Policies decide whether a message that has expired meanwhile is dead-lettered.
        var unused = new PolicyApplier(state.policies, state.topology, state.queues);
        shelf = new Shelf(store, state.queues, agenda);
        chronicle = new Chronicle(store.journal());
        expiry = new Expiry(
                state.queues, agenda, schedule, shelf, state.expiryTimers, state.expiriesDue, Long.MAX_VALUE);
        KeyLimit keyLimit = new KeyLimit(state.keyHolds, state.queues, agenda, schedule, Integer.MAX_VALUE);
        Jobs jobs = TimeSharing.of(store.journal(), () -> 0).jobs();
        keys = new OrderKeys(state.keyHolds, keyLimit, state.blockedByKey, state.queues, agenda, expiry, jobs);
        retries = new Retries(state.queues, agenda, expiry, schedule, state.retryTimers, state.retriesDue);
        delays = delaysOf(state, store, schedule);
    }

    /** The timers never fire, since nothing advances this clock. */
    static Delays delaysOf(State state, Store store, Schedule schedule) {
        return new Delays(
                new Delays.Stored(
                        state.delayedIds,
                        state.delayedCounts,
                        state.delayTimers,
                        new HostIds(state.cancelledIds, "", Long.MAX_VALUE, state.topology)),
                new Shelf(store, state.queues, new Agenda()),
                new Chronicle(store.journal()),
                schedule,
                (message, entry) -> {});
    }

    void enqueue(long queueId, Kept kept, Parcel parcel) {
        Queue queue = requireNonNull(state.queues.find(queueId));
        Entry was = kept.entry();
        Entry stored = shelf.put(withPartsStored(parcel));
        published(state.topology.host(queue.host()).id(), stored);
        Entry entry = (was.deadLetter() ? stored.asDeadLetter() : stored)
                .entering(was.enteredAtMillis(), was.expiresAtMillis());
        int priority = kept.place().priority();
        expiry.entering(queue, priority, entry, parcel.message().properties().text(Property.EXPIRATION) != null);
        long offset = state.queues.enqueue(queue, priority, entry).offset();
        if (queue.name().equals(UndecidedQueue.NAME)) {
            undecidedCopies.put(was.address(), new Preparation.Copy(queueId, priority, offset, entry));
        }
        state.keyHolds.adoptDeadCopy(former.keyHolds, queueId, was.address(), entry.address());
        resume(
                queue,
                new Place(
                                priority,
                                offset,
                                entry,
                                kept.place().failures(),
                                kept.place().marks())
                        .withoutExpiryTimer(),
                kept);
        sealIfDue();
    }

    void delay(Parcel parcel, long dueAtMillis) {
        Held held = delays.store(withPartsStored(parcel), parcel.hold(), new Delay(0, dueAtMillis));
        published(parcel.hold().hostId(), held.entry());
        held.start().run();
        sealIfDue();
    }

    void prepare(Preparation open, PreparedMessage was, Parcel parcel) {
        Message message = withPartsStored(parcel);
        Entry stored = shelf.put(message).entering(was.entry().enteredAtMillis(), Entry.NEVER);
        published(open.id().hostId(), stored);
        chronicle.note(new Note.Prepared(stored.address()));
        state.preparations.add(open.id(), open.asking(), PreparedMessage.of(message, stored, was.delay()));
        sealIfDue();
    }

    /** A message whose copy is no longer in the undecided queue will be copied there again. */
    void relinkCopies(Preparation was) {
        Preparation open = state.preparations.find(was.id());
        for (Preparation.Copy formerCopy : was.copies()) {
            Preparation.Copy copy = undecidedCopies.get(formerCopy.entry().address());
            if (open != null && copy != null && !open.isSetAside()) {
                chronicle.note(new Note.SetAside(
                        open.messages().get(open.copies().size()).entry().address()));
                state.preparations.setAside(open.id(), copy);
            }
        }
    }

    void rememberDecision(long hostId, Remembered decision) {
        state.decisions.append(HostIds.OWNER, hostId, decision, false);
        sealIfDue();
    }

    void rememberId(long queueId, long list, Remembered id) {
        state.seenIds.append(queueId, list, id, false);
        sealIfDue();
    }

    /** No broker opens the folder before this has run. */
    void finish() {
        store.journal().seal(() -> {});
        store.checkpoints().beginLast(state::snapshot, () -> {});
    }

    /** Restores the order key, failure count and retry wait of a message that had left the ready index. */
    private void resume(Queue queue, Place place, Kept kept) {
        if ((!place.wasDelivered() && kept.death() == null) || keys.isBlocked(queue, place)) {
            return;
        }
        if (place.wasDelivered()) {
            keys.take(queue, place);
        }
        if (kept.death() != null) {
            state.queues.move(
                    queue,
                    place,
                    Standing.DYING,
                    new Reason(kept.death().cause(), kept.death().error()));
        } else if (kept.dueAtMillis() == 0) {
            retries.release(queue, place);
        } else {
            // Even a wait that is over gets a timer, since timers are on disk and requeued messages are on the
            // heap.
            retries.retry(
                    queue,
                    place,
                    new Reason(Cause.RELEASED),
                    OptionalLong.of(Math.max(kept.dueAtMillis(), schedule.after(1))));
        }
    }

    private Message withPartsStored(Parcel parcel) {
        Message message = parcel.message();
        if (message.notes().origin() != 0) {
            message = message.with(message.properties(), message.notes().withoutOrigin());
        }
        return message.isSplit()
                ? message.splitInto(parcel.parts().stream()
                        .map(part -> shelf.putPart(ByteBuffer.wrap(part)))
                        .toList())
                : message;
    }

    private void published(long hostId, Entry stored) {
        chronicle.note(new Note.Published(hostId, stored.extent(), Party.NOBODY));
    }

    private void sealIfDue() {
        store.pages().trim();
        if (store.journal().endAddress() - sealedAddress >= UNIT_BYTES) {
            store.journal().seal(() -> {});
            sealedAddress = store.journal().endAddress();
        }
    }
}
