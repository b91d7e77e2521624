package dev.waypost.engine.feature.dedup;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.routing.Enqueuer;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.storage.ExpiringId;
import dev.waypost.engine.storage.ExpiringIdSet;
import dev.waypost.engine.storage.IdExpiryTimer;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Remembers the ids of the messages that each queue has taken within its {@code x-dedup-window}. */
public final class Deduplicator implements Enqueuer.DuplicateFilter {
    private static final String HEADER = "x-deduplication-header";
    private static final String ACTION = "remember another id";

    /** The value of each id is the end of its window. */
    private final ExpiringIdSet seen;

    private final IdExpiryTimer expiry;
    private final EngineClock clock;
    private BiConsumer<Queue, ExpiringId> whenRememberedOnSource = (queue, id) -> {};

    public Deduplicator(EngineContext context, ExpiringIdSet seen) {
        this.seen = seen;
        seen.limitTo("max-dedup-ids", context.limits.maxDedupIds());
        this.expiry = new IdExpiryTimer(seen, context.clock, context.startup, 0);
        this.clock = context.clock;
        context.enqueuer.filterDuplicatesWith(this);
        context.queues.onDeletion(queue -> expiry.cancel(queue.id()));
    }

    public static void checkHeader(ArgumentReader headers, List<Queue> targets) {
        if (headers.has(HEADER) && targets.stream().anyMatch(Deduplicator::isEnabledFor)) {
            headers.identifier(HEADER);
        }
    }

    /** The message's id. Null if it has none, or none of these queues de-duplicates. */
    public static @Nullable IdHash idOf(Message message, List<Queue> targets) {
        for (Queue queue : targets) {
            if (isEnabledFor(queue)) {
                byte[] header = ArgumentReader.lenient(message.headers()).identifier(HEADER);
                byte[] id = header != null ? header : message.properties().bytes(MessageProperty.MESSAGE_ID);
                return id == null || id.length == 0 ? null : IdHash.of(id);
            }
        }
        return null;
    }

    /** Refuses a publish whose id could not be remembered, rather than let its duplicates through. */
    public void checkRoom(@Nullable IdHash id, List<Queue> targets) {
        if (id == null) {
            return;
        }
        int newIds = 0;
        long moreBytes = 0;
        for (Queue queue : targets) {
            if (isEnabledFor(queue) && !isDuplicate(queue, id)) {
                newIds++;
                moreBytes += seen.bytesToOpen(queue.id());
            }
        }
        if (newIds > 0) {
            seen.requireRoom(targets.get(0).id(), newIds, moreBytes, ACTION);
        }
    }

    /** Refuses a commit whose ids do not fit. The queues are of one host, each listed once for each new id. */
    public void checkRoom(List<Queue> targets) {
        List<Long> queueIds = targets.stream()
                .filter(queue -> !queue.isDeleted())
                .map(Queue::id)
                .toList();
        if (!queueIds.isEmpty()) {
            long moreBytes =
                    queueIds.stream().distinct().mapToLong(seen::bytesToOpen).sum();
            seen.requireRoom(queueIds.get(0), queueIds.size(), moreBytes, ACTION);
        }
    }

    @Override
    public boolean isDuplicate(Queue queue, @Nullable IdHash id) {
        return id != null && isEnabledFor(queue) && seen.find(queue.id(), id) > clock.nowMillis();
    }

    @Override
    public void remember(Queue queue, @Nullable IdHash id) {
        if (id != null && isEnabledFor(queue)) {
            long untilMillis = clock.nowMillis() + queue.settings().dedupWindowMillis();
            ExpiringId remembered = new ExpiringId(id, untilMillis, untilMillis);
            add(queue, remembered);
            if (queue.place().isSource()) {
                whenRememberedOnSource.accept(queue, remembered);
            }
        }
    }

    /** The listener is given each new id of a queue that is moving away. */
    public void whenRememberedOnSource(BiConsumer<Queue, ExpiringId> listener) {
        whenRememberedOnSource = listener;
    }

    /** For a queue that is moving here. An id may come more than once. */
    public void takeOver(Queue queue, ExpiringId id) {
        if (seen.find(queue.id(), id.id()) < id.value()) {
            add(queue, id);
        }
    }

    private void add(Queue queue, ExpiringId id) {
        seen.add(queue.id(), id, queue.isDurable());
        expiry.schedule(queue.id(), id.expiresAtMillis());
    }

    public static boolean isEnabledFor(Queue queue) {
        return queue.settings().dedupWindowMillis() != QueueSettings.NONE;
    }
}
