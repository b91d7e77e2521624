package dev.waypost.engine.timer;

import dev.waypost.engine.queue.Place;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Layout;

/**
 * The time at which a message's delay, retry wait or TTL ends. A delayed message is in no queue, and has queue id -1.
 */
public record Timer(long dueAtMillis, long queueId, Place place) {
    public static final Layout<Timer> LAYOUT = Layout.of(
            2 * Long.BYTES + Place.LAYOUT.sizeBytes(),
            (timer, out) -> Place.LAYOUT.write(
                    timer.place, out.putLong(timer.dueAtMillis).putLong(timer.queueId)),
            in -> new Timer(in.getLong(), in.getLong(), Place.LAYOUT.read(in)));

    public Entry entry() {
        return place.entry();
    }
}
