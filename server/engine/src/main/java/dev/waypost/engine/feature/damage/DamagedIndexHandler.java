package dev.waypost.engine.feature.damage;

import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.storage.ListFamily;
import dev.waypost.engine.storage.ListRegistry;
import dev.waypost.engine.storage.PagedLists;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Handles an index element that neither the journal nor any replica has. If the element is a queue's message, that
 * queue stops there, since skipping it could break a key's order. Any other element is dropped, since timers are shared
 * between queues and ids are only advisory.
 */
public final class DamagedIndexHandler {
    private final EngineContext context;
    private final DeadlineQueue<PagedLists.LostHead> drops;
    private final Set<Queue> stopped = new HashSet<>();

    public DamagedIndexHandler(EngineContext context, ListRegistry lists) {
        this.context = context;
        this.drops = context.clock.deadlines(this::drop);
        context.store.pager().onLostHead(indexId -> stop(context.queues.findByIndex(indexId)));
        lists.whenLost(this::onLostElement);
        context.queues.onDeletion(stopped::remove);
        context.queues.onPurge(queue -> {
            if (stopped.remove(queue)) {
                context.alarms.clear(AlarmKind.DAMAGED_INDEX, queue.host(), queue.name());
            }
        });
    }

    /** Refuses a {@code basic.get} that would wait for ever. */
    public void requireReadable(Queue queue) {
        if (QuarantineQueues.isQuarantine(queue)) {
            throw Refusal.preconditionFailed(queue.resource() + " holds damaged messages, which cannot be delivered");
        }
        if (!stopped.isEmpty() && stopped.contains(queue)) {
            throw Refusal.preconditionFailed(stoppedText(queue));
        }
    }

    private void onLostElement(PagedLists.LostHead element) {
        if (element.family() == ListFamily.RETRIES_DUE || element.family() == ListFamily.BLOCKED_BY_KEY) {
            stop(context.queues.find(element.owner()));
        } else {
            drops.makeDue(element);
        }
    }

    private void stop(@Nullable Queue queue) {
        if (queue != null && stopped.add(queue)) {
            context.alarms.raise(AlarmKind.DAMAGED_INDEX, queue.host(), queue.name(), stoppedText(queue));
            context.runnableQueues.defer(queue);
        }
    }

    private void drop(PagedLists.LostHead element) {
        if (element.drop()) {
            String cost = switch (element.family()) {
                case DELAY_TIMERS -> "a delayed message is lost";
                case RETRY_TIMERS -> "a message waits for its retry until its queue is purged";
                case EXPIRY_TIMERS, EXPIRIES_DUE -> "a message expires only at the head of its queue";
                case OUTBOX -> "a message for another shard is lost";
                default -> "an id may be forgotten early";
            };
            context.alarms.raise(
                    AlarmKind.DAMAGED_INDEX, null, null, "an index entry is damaged beyond repair, so " + cost);
        }
    }

    private static String stoppedText(Queue queue) {
        return queue.resource() + " has stopped at an index entry that is damaged beyond repair. Salvage the"
                + " data folder with `waypost check`, or purge the queue";
    }
}
