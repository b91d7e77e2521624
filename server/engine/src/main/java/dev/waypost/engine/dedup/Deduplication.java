package dev.waypost.engine.dedup;

import dev.waypost.engine.budget.StateMemory;
import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.id.IdQuota;
import dev.waypost.engine.id.IdTable;
import dev.waypost.engine.id.Remembered;
import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import java.util.List;
import java.util.Optional;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps each queue's recent ids: durably in a list in order of time, and for look-up in a table built from that. */
public final class Deduplication {
    public static final String SETTING = "max-dedup-ids";

    private static final String HEADER = "x-deduplication-header";
    private static final long ONLY_LIST = 0;
    /** Forgetting frees memory and nothing waits for it, so it is done for many ids at a time. */
    private static final long FORGET_LAG_MILLIS = 100;

    /** The heap of a queue's table and list, without their ids. */
    private static final int WINDOW_BYTES = 900;

    private static final String ACTION = "remember another id";

    private final PagedLists<Remembered> seen;
    private final Schedule schedule;
    private final IdQuota quota;
    private final Long2ObjectHashMap<IdTable> tables = new Long2ObjectHashMap<>();
    private final Deadlines<Queue> nextForgetting;

    public Deduplication(PagedLists<Remembered> seen, Queues queues, Schedule schedule, IdQuota quota) {
        this.seen = seen;
        this.schedule = schedule;
        this.quota = quota;
        this.nextForgetting = schedule.deadlines(this::forgetOld);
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

    public static void checkHeader(Arguments headers, List<Queue> targets) {
        if (headers.has(HEADER) && targets.stream().anyMatch(Deduplication::checksIds)) {
            headers.identifier(HEADER);
        }
    }

    /** The message's id. Null if it has none, or none of these queues de-duplicates. */
    public static @Nullable Fingerprint idOf(Message message, List<Queue> targets) {
        for (Queue queue : targets) {
            if (checksIds(queue)) {
                byte[] header = Arguments.accepted(message.headers()).identifier(HEADER);
                byte[] id = header != null ? header : message.properties().bytes(Property.MESSAGE_ID);
                return id == null || id.length == 0 ? null : Fingerprint.of(id);
            }
        }
        return null;
    }

    /** Refuses a publish whose id could not be remembered, rather than let its duplicates through. */
    public void checkRoom(@Nullable Fingerprint id, List<Queue> targets) {
        if (id == null) {
            return;
        }
        int newIds = 0;
        int newWindows = 0;
        for (Queue queue : targets) {
            if (checksIds(queue) && !isRepeat(queue, id)) {
                newIds++;
                newWindows += tables.containsKey(queue.id()) ? 0 : 1;
            }
        }
        if (newIds > 0) {
            requireRoom(targets.get(0).memory(), newIds, newWindows);
        }
    }

    /** Refuses a commit whose ids do not fit. The queues are of one host, each listed once for each new id. */
    public void checkRoom(List<Queue> takers) {
        if (takers.isEmpty()) {
            return;
        }
        long newWindows = takers.stream()
                .filter(queue -> !tables.containsKey(queue.id()))
                .distinct()
                .count();
        requireRoom(takers.get(0).memory(), takers.size(), newWindows);
    }

    public boolean isRepeat(Queue queue, @Nullable Fingerprint id) {
        IdTable table = id == null || !checksIds(queue) ? null : tables.get(queue.id());
        return id != null && table != null && table.get(id) > schedule.nowMillis();
    }

    public void remember(Queue queue, @Nullable Fingerprint id) {
        if (id != null && checksIds(queue)) {
            long untilMillis = schedule.nowMillis() + queue.settings().dedupWindowMillis();
            Remembered remembered = new Remembered(id, untilMillis, untilMillis);
            seen.append(queue.id(), ONLY_LIST, remembered, queue.isDurable());
            tableOf(queue).put(remembered);
            quota.add(queue.memory(), 1);
            nextForgetting.bringForward(queue, untilMillis + FORGET_LAG_MILLIS);
        }
    }

    public static boolean checksIds(Queue queue) {
        return queue.settings().dedupWindowMillis() != QueueSettings.NONE;
    }

    private void requireRoom(StateMemory.Account memory, long newIds, long newWindows) {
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
        long nowMillis = schedule.nowMillis();
        List<Remembered> old = seen.upcoming(queue.id(), ONLY_LIST)
                .takeWhile(remembered -> remembered.untilMillis() <= nowMillis)
                .toList();
        if (!old.isEmpty()) {
            old.forEach(tableOf(queue)::remove);
            seen.advance(queue.id(), ONLY_LIST, old.size());
            quota.add(queue.memory(), -old.size());
        }
        Remembered next = seen.peek(queue.id(), ONLY_LIST);
        if (next != null) {
            nextForgetting.set(queue, next.untilMillis() + FORGET_LAG_MILLIS);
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
