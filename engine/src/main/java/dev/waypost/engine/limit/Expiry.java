package dev.waypost.engine.limit;

import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Cause;
import dev.waypost.engine.queue.Lane;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;

/** Ends messages whose time to live has run out, when they are at the head of their lane. */
public final class Expiry {
    private final Queues queues;
    private final Schedule schedule;
    private final Deadlines<Queue> nextExpiry;

    public Expiry(Queues queues, Agenda agenda, Schedule schedule) {
        this.queues = queues;
        this.schedule = schedule;
        this.nextExpiry = schedule.deadlines(agenda::touch);
        queues.onDeletion(nextExpiry::clear);
    }

    /** A message with no time to live at all may still go to a consumer that is waiting when it arrives. */
    public boolean forbidsDelivery(Queue queue, Place place) {
        long leftMillis = place.entry().expiresAtMillis() - schedule.nowMillis();
        return leftMillis < 0 || (leftMillis == 0 && queue.isRedelivery(place));
    }

    /** Ends one message if one is due; otherwise has the queue touched when one will be. */
    public boolean expireOne(Queue queue) {
        for (Lane lane : queue.lanes()) {
            Place head = lane.mayExpire() ? lane.head() : null;
            if (head == null || !head.entry().expires()) {
                continue;
            }
            if (head.entry().expiresAtMillis() <= schedule.nowMillis()) {
                queues.kill(queue, head, Cause.EXPIRED);
                return true;
            }
            nextExpiry.bringForward(queue, head.entry().expiresAtMillis());
        }
        return false;
    }
}
