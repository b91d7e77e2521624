package dev.waypost.engine.feature.dedup;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.engine.storage.ExpiringId;
import dev.waypost.engine.storage.IdQuota;
import dev.waypost.engine.storage.IdTable;
import dev.waypost.engine.storage.PagedLists;
import java.util.List;
import java.util.Optional;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps each queue's recent ids: durably in a list in order of time, and for look-up in a table built from that. */
public final class Deduplicator {
    public static final String SETTING = "max-dedup-ids";

    private static final String HEADER = "x-deduplication-header";
    private static final long ONLY_LIST = 0;
    /** Forgetting frees memory and nothing waits for it, so it is done for many ids at a time. */
    private static final long FORGET_LAG_MILLIS = 100;

    /** The heap of a queue's table and list, without their ids. */
    private static final int WINDOW_BYTES = 900;

    private static final String ACTION = "remember another id";

    private final PagedLists<ExpiringId> seen;
    private final EngineClock clock;
    private final IdQuota quota;
    private final Long2ObjectHashMap<IdTable> tables = new Long2ObjectHashMap<>();
    private final DeadlineQueue<Queue> nextForgetting;

    public Deduplicator(PagedLists<ExpiringId> seen, QueueRegistry queues, EngineClock clock, IdQuota quota) {
        this.seen = seen;
        this.clock = clock;
        this.quota = quota;
        this.nextForgetting = clock.deadlines(this::forgetOld);
        seen.whenLoaded(
                (queueId, list) -> Optional.ofNullable(queues.find(queueId)).ifPresent(nextForgetting::makeDue));
        queues.onDeletion(this::forgetAll);
        for (Queue queue : queues.all()) {
            if (seen.exists(queue.id(), ONLY_LIST)) {
                seen.readAll(queue.id(), ONLY_LIST, tableOf(queue)::put);
                quota.add(queue.memory(), seen.size(queue.id(), ONLY_LIST));
                nextForgetting.makeDue(queue);
            }
        }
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
        int newWindows = 0;
        for (Queue queue : targets) {
            if (isEnabledFor(queue) && !isDuplicate(queue, id)) {
                newIds++;
                newWindows += tables.containsKey(queue.id()) ? 0 : 1;
            }
        }
        if (newIds > 0) {
            requireRoom(targets.get(0).memory(), newIds, newWindows);
        }
    }

    /** Refuses a commit whose ids do not fit. The queues are of one host, each listed once for each new id. */
    public void checkRoom(List<Queue> targets) {
        if (targets.isEmpty()) {
            return;
        }
        long newWindows = targets.stream()
                .filter(queue -> !tables.containsKey(queue.id()))
                .distinct()
                .count();
        requireRoom(targets.get(0).memory(), targets.size(), newWindows);
    }

    public boolean isDuplicate(Queue queue, @Nullable IdHash id) {
        IdTable table = id == null || !isEnabledFor(queue) ? null : tables.get(queue.id());
        return id != null && table != null && table.get(id) > clock.nowMillis();
    }

    public void remember(Queue queue, @Nullable IdHash id) {
        if (id != null && isEnabledFor(queue)) {
            long untilMillis = clock.nowMillis() + queue.settings().dedupWindowMillis();
            ExpiringId expiringId = new ExpiringId(id, untilMillis, untilMillis);
            seen.append(queue.id(), ONLY_LIST, expiringId, queue.isDurable());
            tableOf(queue).put(expiringId);
            quota.add(queue.memory(), 1);
            nextForgetting.bringForward(queue, untilMillis + FORGET_LAG_MILLIS);
        }
    }

    public static boolean isEnabledFor(Queue queue) {
        return queue.settings().dedupWindowMillis() != QueueSettings.NONE;
    }

    private void requireRoom(StateMemory.HostAccount memory, long newIds, long newWindows) {
        quota.require(memory, newIds, ACTION);
        memory.require(newWindows * WINDOW_BYTES + newIds * IdQuota.ID_BYTES, () -> ACTION);
    }

    private IdTable tableOf(Queue queue) {
        IdTable table = tables.get(queue.id());
        if (table == null) {
            table = new IdTable();
            tables.put(queue.id(), table);
            queue.memory().add(WINDOW_BYTES);
        }
        return table;
    }

    private void forgetOld(Queue queue) {
        long nowMillis = clock.nowMillis();
        List<ExpiringId> old = seen.upcoming(queue.id(), ONLY_LIST)
                .takeWhile(expiringId -> expiringId.expiresAtMillis() <= nowMillis)
                .toList();
        if (!old.isEmpty()) {
            old.forEach(tableOf(queue)::remove);
            seen.advance(queue.id(), ONLY_LIST, old.size());
            quota.add(queue.memory(), -old.size());
        }
        ExpiringId next = seen.peek(queue.id(), ONLY_LIST);
        if (next != null) {
            nextForgetting.set(queue, next.expiresAtMillis() + FORGET_LAG_MILLIS);
        } else if (!seen.exists(queue.id(), ONLY_LIST)) {
            forgetAll(queue);
        }
    }

    private void forgetAll(Queue queue) {
        if (tables.remove(queue.id()) != null) {
            queue.memory().add(-WINDOW_BYTES);
            quota.add(queue.memory(), -seen.size(queue.id(), ONLY_LIST));
            seen.dropAll(queue.id());
            nextForgetting.clear(queue);
        }
    }
}
