package dev.waypost.engine.delay;

import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.id.Remembered;
import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.shelf.Shelf;
import dev.waypost.engine.timer.Timer;
import dev.waypost.engine.timer.Wheel;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.Entry;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Holds delayed messages, and passes each on when it is due. */
public final class Delays {
    private static final long NO_QUEUE = -1;

    private final DelayedIds ids;
    private final Shelf shelf;
    private final Schedule schedule;
    private final BiConsumer<Message, Entry> whenDue;
    private final Wheel timers;
    private final Shelf.Reader reader;
    private final Cancellations cancellations;

    public Delays(
            DelayedIds ids,
            PagedLists<Timer> buckets,
            PagedLists<Remembered> cancelled,
            Shelf shelf,
            Schedule schedule,
            int maxCancellations,
            BiConsumer<Message, Entry> whenDue) {
        this.ids = ids;
        this.shelf = shelf;
        this.schedule = schedule;
        this.whenDue = whenDue;
        this.timers = new Wheel(buckets, schedule, this::fire);
        this.reader = timers::wake;
        this.cancellations = new Cancellations(ids, cancelled, timers::firedUpToMillis, maxCancellations);
    }

    /** Stores a message. Its delay starts when {@link Held#start} is called, which a transaction does as it commits. */
    public Held store(String host, Message message, Delay delay) {
        Entry entry =
                shelf.put(message.with(message.properties(), message.notes().delayedIn(host)));
        Fingerprint id = idOf(host, message);
        return new Held(entry, () -> {
            long dueAtMillis = delay.dueAtMillis(schedule);
            timers.set(new Timer(dueAtMillis, NO_QUEUE, new Place(0, ids.nextNumber(), entry)), true);
            if (id != null) {
                ids.add(id, dueAtMillis);
            }
        });
    }

    /** Returns the action that cancels every message with this id that is delayed by then. */
    public Runnable cancellation(String host, byte[] messageId) {
        cancellations.checkRoom();
        Fingerprint id = idOf(host, messageId);
        return () -> cancellations.cancel(id);
    }

    private boolean fire(Timer timer) {
        Message message =
                shelf.take(reader, timer.entry(), () -> timers.upcoming().map(Timer::entry));
        if (message == null) {
            return false;
        }
        Fingerprint id = idOf(message.notes().delayHost(), message);
        if (id == null || !cancellations.isCancelled(id, timer.place().offset())) {
            whenDue.accept(message, timer.entry());
        }
        return true;
    }

    private static @Nullable Fingerprint idOf(String host, Message message) {
        byte[] messageId = message.properties().bytes(Property.MESSAGE_ID);
        return messageId == null ? null : idOf(host, messageId);
    }

    private static Fingerprint idOf(String host, byte[] messageId) {
        return Fingerprint.of(new Encoder().text(host).bytes(messageId).toByteArray());
    }

    /** A delayed message that is stored and not yet timed. */
    public record Held(Entry entry, Runnable start) {}
}
