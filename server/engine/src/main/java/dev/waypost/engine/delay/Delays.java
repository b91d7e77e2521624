package dev.waypost.engine.delay;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.id.HostIds;
import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.shelf.Held;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.shelf.Unreadable;
import dev.waypost.engine.timer.Timer;
import dev.waypost.engine.timer.Wheels;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.Entry;
import dev.waypost.store.segment.Extent;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Stores delayed messages, sets their timers, and hands each message to the router when it is due. */
public final class Delays {
    /** The first wait of a message that cannot be routed yet. Waits grow, so many such messages cost little. */
    public static final Delay FIRST_POSTPONEMENT = new Delay(1000, 0);

    private static final long MAX_POSTPONEMENT_MILLIS = 180_000;
    private static final long NO_QUEUE = -1;

    private final DelayedIds ids;
    private final DelayedCounts counts;
    private final Shelf shelf;
    private final Chronicle chronicle;
    private final Schedule schedule;
    private final BiConsumer<Message, Entry> whenDue;
    private final Wheels timers;
    private final Cancellations cancellations;
    private long latestFiredMillis;

    public Delays(
            Stored stored, Shelf shelf, Chronicle chronicle, Schedule schedule, BiConsumer<Message, Entry> whenDue) {
        this.ids = stored.ids();
        this.counts = stored.counts();
        this.shelf = shelf;
        this.chronicle = chronicle;
        this.schedule = schedule;
        this.whenDue = whenDue;
        this.timers = new Wheels(stored.timers(), schedule, this::fire);
        this.cancellations = new Cancellations(ids, stored.cancelled(), timers::firedUpToMillis);
    }

    /** The id under which a stored, delayed message can be cancelled, if it has one. */
    public static @Nullable Fingerprint idOf(Message message) {
        byte[] messageId = message.properties().bytes(Property.MESSAGE_ID);
        return messageId == null ? null : idOf(holdOf(message).hostId(), message.exchange(), messageId);
    }

    public Held store(Message published, Notes.Hold hold, Delay delay) {
        Message message =
                published.with(published.properties(), published.notes().held(hold));
        return hold(message, shelf.put(message), delay);
    }

    /** Delays a message that is already stored with its {@link Notes.Hold}. Its body is not needed. */
    public Held hold(Message message, Entry stored, Delay delay) {
        Notes.Hold hold = holdOf(message);
        Fingerprint id = idOf(message);
        String exchange = message.exchange();
        return new Held(stored, () -> {
            long dueAtMillis = delay.dueAtMillis(schedule);
            Entry entry = stored.entering(schedule.nowMillis(), Entry.NEVER);
            timers.set(hold.hostId(), new Timer(dueAtMillis, NO_QUEUE, new Place(0, ids.nextNumber(), entry)), true);
            chronicle.note(new Note.Delayed(entry.address(), dueAtMillis, ids.nextNumber()));
            counts.increase(hold, exchange);
            if (id != null) {
                ids.add(id, dueAtMillis);
            }
        });
    }

    /** Stores and delays a copy of the message at this address. */
    public void holdCopy(Message message, long address, Notes.Hold hold, Delay delay) {
        Notes notes =
                message.notes().copiedFrom(address).withLineage(message.notes().lineage());
        Held held = store(message.with(message.properties(), notes), hold, delay);
        chronicle.note(new Note.Copied(
                hold.hostId(), held.entry().extent(), notes.origin(), notes.deadLettered(), Party.NOBODY));
        held.start().run();
    }

    /** Delays a due message again, for one and a half times its last wait. */
    public void postpone(Message message, Entry entry) {
        long waitedMillis = entry.enteredAtMillis() == 0 ? 0 : schedule.nowMillis() - entry.enteredAtMillis();
        long millis = Math.min(waitedMillis + waitedMillis / 2, MAX_POSTPONEMENT_MILLIS);
        Delay delay = new Delay(Math.max(millis, FIRST_POSTPONEMENT.afterMillis()), 0);
        // An operator released the message, which disabled every timer for its address. A copy has a new address.
        if (cancellations.hasEnded(entry.address())) {
            holdCopy(message, entry.address(), holdOf(message), delay);
        } else {
            hold(message, entry, delay).start().run();
        }
    }

    /** Refuses a client's delayed message for which there is no memory. */
    public void checkRoom(long hostId, String exchange) {
        counts.checkRoom(hostId, exchange);
    }

    /** The most ids that one {@link #cancel} has to remember: one for each exchange that has delayed messages. */
    public int idsPerCancellation(long hostId) {
        return Math.max(1, counts.inHost(hostId).size());
    }

    public void checkRoomToCancel(long hostId, long idCount) {
        cancellations.checkRoom(hostId, idCount);
    }

    /** Cancels every message with this id that is delayed on one of these exchanges. */
    public void cancel(long hostId, byte[] messageId, Predicate<String> onExchange, Signature by) {
        counts.inHost(hostId).keySet().stream().filter(onExchange).forEach(exchange -> {
            Fingerprint id = idOf(hostId, exchange, messageId);
            if (cancellations.cancel(hostId, id)) {
                chronicle.note(new Note.CancelAsked(id.high(), chronicle.sign(by)));
            }
        });
    }

    /** Whether the message's timer will do nothing when it fires. */
    public boolean isWithdrawn(Pending pending) {
        return cancellations.hasEnded(pending.entry().address()) || isCancelled(pending.message(), pending.number());
    }

    public boolean wasReleased(Pending pending) {
        return cancellations.wasReleased(pending.entry().address());
    }

    /** Cancels one message, or routes it now. Returns false if it is too late for either. */
    public boolean endEarly(Pending pending, boolean cancel, Signature by) {
        if (pending.dueAtMillis() <= Math.max(schedule.nowMillis(), latestFiredMillis) || isWithdrawn(pending)) {
            return false;
        }
        long hostId = holdOf(pending.message()).hostId();
        cancellations.checkRoom(hostId, 1);
        cancellations.end(hostId, pending.entry().address(), pending.dueAtMillis(), cancel);
        end(pending.message(), pending.entry(), cancel, chronicle.sign(by));
        return true;
    }

    private boolean fire(long wheelId, Timer timer) {
        Shelf.Reader reader = new WheelReader(timers, wheelId);
        Message message =
                shelf.take(reader, timer.entry(), () -> timers.upcoming(wheelId).map(Timer::entry));
        if (message == null) {
            return setAsideIfDamaged(reader, timer);
        }
        latestFiredMillis = Math.max(latestFiredMillis, timer.dueAtMillis());
        if (!cancellations.hasEnded(timer.entry().address())) {
            end(message, timer.entry(), isCancelled(message, timer.place().offset()), Party.NOBODY);
        }
        return true;
    }

    private boolean setAsideIfDamaged(Shelf.Reader reader, Timer timer) {
        Unreadable damaged = shelf.unreadable(reader, timer.entry());
        if (damaged == null || cancellations.hasEnded(timer.entry().address())) {
            return damaged != null;
        }
        Message head = damaged.head();
        Notes.Hold hold = damaged.hold();
        if (head != null && hold != null && counts.inHost(hold.hostId()).containsKey(head.exchange())) {
            counts.decrease(hold, head.exchange());
            if (isCancelled(head, timer.place().offset())) {
                return true;
            }
        }
        shelf.setAsideDelayed(timer.entry(), damaged);
        return true;
    }

    private void end(Message message, Entry entry, boolean cancelled, Extent by) {
        chronicle.note(new Note.DelayEnded(entry.address(), cancelled, by));
        counts.decrease(holdOf(message), message.exchange());
        if (!cancelled) {
            whenDue.accept(message, entry);
        }
    }

    private boolean isCancelled(Message message, long number) {
        Fingerprint id = cancellations.isEmpty() ? null : idOf(message);
        return id != null && cancellations.isCancelled(id, number);
    }

    private static Notes.Hold holdOf(Message message) {
        return requireNonNull(message.notes().hold());
    }

    /** The exchange is part of it, so that a user can cancel only what they could have published. */
    private static Fingerprint idOf(long hostId, String exchange, byte[] messageId) {
        return Fingerprint.of(
                new Encoder().number(hostId).text(exchange).bytes(messageId).toByteArray());
    }

    private record WheelReader(Wheels timers, long wheelId) implements Shelf.Reader {
        @Override
        public void wake() {
            timers.wake(wheelId);
        }
    }

    /** The durable state of delays. */
    public record Stored(DelayedIds ids, DelayedCounts counts, PagedLists<Timer> timers, HostIds cancelled) {}

    /** A delayed message that a search has found, with its timer's due time and sequence number. */
    public record Pending(Message message, Entry entry, long dueAtMillis, long number) {}
}
