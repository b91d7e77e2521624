package dev.waypost.engine.damage;

import dev.waypost.engine.alarm.AlarmKind;
import dev.waypost.engine.alarm.Alarms;
import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.list.Family;
import dev.waypost.engine.list.Lists;
import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.store.index.Pages;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Handles an index element that the store could not rebuild. If the element is a queue's message, that queue stops
 * there: skipping it could break a key's order, and another node may still have it. Any other element is dropped,
 * since timers are shared between queues and ids are only advisory.
 */
public final class DamagedIndexes {
    private final Queues queues;
    private final Agenda agenda;
    private final Alarms alarms;
    private final Deadlines<PagedLists.Lost> drops;
    private final Set<Queue> stopped = new HashSet<>();

    public DamagedIndexes(Pages pages, Lists lists, Queues queues, Agenda agenda, Alarms alarms, Schedule schedule) {
        this.queues = queues;
        this.agenda = agenda;
        this.alarms = alarms;
        this.drops = schedule.deadlines(this::drop);
        pages.whenLost(indexId -> stop(queues.findByIndex(indexId)));
        lists.whenLost(this::lost);
        queues.onDeletion(stopped::remove);
        queues.onPurge(queue -> {
            if (stopped.remove(queue)) {
                alarms.clear(AlarmKind.DAMAGED_INDEX, queue.host(), queue.name());
            }
        });
    }

    /** Refuses a {@code basic.get} that would wait for ever. */
    public void requireReadable(Queue queue) {
        if (DamagedQueues.isOne(queue)) {
            throw Refusal.preconditionFailed(queue.resource() + " holds damaged messages, which cannot be delivered");
        }
        if (!stopped.isEmpty() && stopped.contains(queue)) {
            throw Refusal.preconditionFailed(stoppedText(queue));
        }
    }

    private void lost(PagedLists.Lost element) {
        if (element.family() == Family.RETRIES_DUE || element.family() == Family.BLOCKED_BY_KEY) {
            stop(queues.find(element.owner()));
        } else {
            drops.makeDue(element);
        }
    }

    private void stop(@Nullable Queue queue) {
        if (queue != null && stopped.add(queue)) {
            alarms.raise(AlarmKind.DAMAGED_INDEX, queue.host(), queue.name(), stoppedText(queue));
            agenda.defer(queue);
        }
    }

    private void drop(PagedLists.Lost element) {
        if (element.drop()) {
            String cost = switch (element.family()) {
                case DELAY_TIMERS -> "a delayed message is lost";
                case RETRY_TIMERS -> "a message waits for its retry until its queue is purged";
                case EXPIRY_TIMERS, EXPIRIES_DUE -> "a message expires only at the head of its queue";
                default -> "an id may be forgotten early";
            };
            alarms.raise(AlarmKind.DAMAGED_INDEX, null, null, "an index entry is damaged beyond repair, so " + cost);
        }
    }

    private static String stoppedText(Queue queue) {
        return queue.resource() + " has stopped at an index entry that is damaged beyond repair. Let another node lead,"
                + " salvage the data folder with `waypost check`, or purge the queue";
    }
}
