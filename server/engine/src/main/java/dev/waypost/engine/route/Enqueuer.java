package dev.waypost.engine.route;

import dev.waypost.engine.chronicle.Chronicle;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.dedup.Deduplication;
import dev.waypost.engine.limit.Expiry;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.TtlRaises;
import dev.waypost.engine.tally.Count;
import dev.waypost.store.index.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Appends a stored message to a queue, applying de-duplication, the TTL and the priority. */
public final class Enqueuer {
    private final Queues queues;
    private final Expiry expiry;
    private final Deduplication deduplication;
    private final Schedule schedule;
    private final Chronicle chronicle;

    public Enqueuer(Queues queues, Expiry expiry, Deduplication deduplication, Schedule schedule, Chronicle chronicle) {
        this.queues = queues;
        this.expiry = expiry;
        this.deduplication = deduplication;
        this.schedule = schedule;
        this.chronicle = chronicle;
    }

    /**
     * The message's TTL starts now, and is the smaller of its own and the queue's.
     *
     * @return null if the message is a duplicate or the queue is deleted; it is then not enqueued
     */
    public @Nullable Place enter(Queue queue, Arrival arrival) {
        if (queue.isDeleted()) {
            return null;
        }
        if (deduplication.isRepeat(queue, arrival.id())) {
            turnAway(queue, arrival.entry(), Count.DUPLICATE);
            return null;
        }
        QueueSettings settings = queue.settings();
        long ttl = Math.min(arrival.ttlMillis(), settings.messageTtlMillis());
        Entry entry = arrival.entry().entering(schedule.nowMillis(), TtlRaises.expiryOf(schedule.nowMillis(), ttl));
        // All messages of an order key have to be in one priority level to stay in order.
        int priority = entry.isKeyed() ? 0 : levelFor(queue, arrival.priority());
        deduplication.remember(queue, arrival.id());
        if (!queue.ttlRaises().isEmpty() && queue.isEmpty()) {
            queues.forgetTtlRaises(queue);
        }
        expiry.entering(queue, priority, entry, arrival.ttlMillis() != QueueSettings.NONE);
        return queues.enqueue(queue, priority, entry);
    }

    /** Refuses a publish whose priority needs new levels for which there is no memory. The queues are of one host. */
    public static void checkRoomForLevels(List<Queue> targets, int priority) {
        long newLevels = 0;
        for (int i = 0; priority != 0 && i < targets.size(); i++) {
            newLevels += needsLevel(targets.get(i), priority) ? 1 : 0;
        }
        if (newLevels > 0) {
            targets.get(0)
                    .memory()
                    .require(newLevels * Queue.LEVEL_BYTES, () -> "take messages of priority " + priority);
        }
    }

    /** Records in history and in the queue's counters that the queue did not take a message. */
    public void turnAway(Queue queue, Entry stored, Count why) {
        queue.tally().count(why);
        chronicle.note(new Note.TurnedAway(stored.address(), queue.id(), why == Count.DUPLICATE));
    }

    /**
     * A message that was confirmed long ago cannot be refused, so without memory for a new level it takes the next
     * lower one.
     */
    private static int levelFor(Queue queue, int priority) {
        int level = queue.settings().priorities().laneFor(priority);
        if (level == 0 || !needsLevel(queue, priority) || queue.memory().hasRoom(Queue.LEVEL_BYTES)) {
            return level;
        }
        queue.memory().reportFull("keep priority %d apart in %s".formatted(level, queue.resource()));
        return queue.openLevelUpTo(level);
    }

    private static boolean needsLevel(Queue queue, int priority) {
        int level = queue.settings().priorities().laneFor(priority);
        return queue.openLevelUpTo(level) != level;
    }
}
