package dev.waypost.engine.dedup;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.id.IdTable;
import dev.waypost.engine.id.Remembered;
import dev.waypost.engine.list.PagedLists;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.refusal.Refusal;
import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps each queue's recent ids: durably in a list in order of time, and for look-up in a table built from that. */
public final class Deduplication {
    private static final String HEADER = "x-deduplication-header";
    private static final long ONLY_LIST = 0;
    /** Forgetting frees memory and nothing waits for it, so it is done for many ids at a time. */
    private static final long FORGET_LAG_MILLIS = 100;

    private final PagedLists<Remembered> seen;
    private final Schedule schedule;
    private final int maxIds;
    private final Long2ObjectHashMap<IdTable> tables = new Long2ObjectHashMap<>();
    private final Deadlines<Long> nextForgetting;

    public Deduplication(PagedLists<Remembered> seen, Queues queues, Schedule schedule, int maxIds) {
        this.seen = seen;
        this.schedule = schedule;
        this.maxIds = maxIds;
        this.nextForgetting = schedule.deadlines(this::forgetOld);
        seen.whenLoaded((queueId, list) -> nextForgetting.set(queueId, schedule.nowMillis()));
        queues.onDeletion(this::forgetAll);
        for (Queue queue : queues.all()) {
            if (seen.exists(queue.id(), ONLY_LIST)) {
                seen.readAll(queue.id(), ONLY_LIST, tableOf(queue)::put);
                nextForgetting.set(queue.id(), schedule.nowMillis());
            }
        }
    }

    public static void checkHeader(Arguments headers, List<Queue> targets) {
        if (headers.has(HEADER) && targets.stream().anyMatch(Deduplication::checksIds)) {
            headers.identifier(HEADER);
        }
    }

    /** The message's id, if it has one and any of these queues cares. */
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

    /** Refuses a publish whose id could not be remembered, rather than let its repeats through. */
    public void checkRoom(@Nullable Fingerprint id, List<Queue> targets) {
        if (id != null
                && seen.elementCount() >= maxIds
                && targets.stream().anyMatch(queue -> checksIds(queue) && !isRepeat(queue, id))) {
            throw Refusal.preconditionFailed("cannot remember another id: max-dedup-ids " + maxIds + " is reached");
        }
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
            nextForgetting.bringForward(queue.id(), untilMillis + FORGET_LAG_MILLIS);
        }
    }

    public static boolean checksIds(Queue queue) {
        return queue.settings().dedupWindowMillis() != QueueSettings.NONE;
    }

    private IdTable tableOf(Queue queue) {
        return tables.computeIfAbsent(queue.id(), unused -> new IdTable());
    }

    private void forgetOld(long queueId) {
        long nowMillis = schedule.nowMillis();
        List<Remembered> old = seen.upcoming(queueId, ONLY_LIST)
                .takeWhile(remembered -> remembered.untilMillis() <= nowMillis)
                .toList();
        if (!old.isEmpty()) {
            old.forEach(requireNonNull(tables.get(queueId))::remove);
            seen.advance(queueId, ONLY_LIST, old.size());
        }
        Remembered next = seen.peek(queueId, ONLY_LIST);
        if (next != null) {
            nextForgetting.set(queueId, next.untilMillis() + FORGET_LAG_MILLIS);
        } else if (!seen.exists(queueId, ONLY_LIST)) {
            tables.remove(queueId);
        }
    }

    private void forgetAll(Queue queue) {
        seen.dropAll(queue.id());
        tables.remove(queue.id());
        nextForgetting.clear(queue.id());
    }
}
