package dev.waypost.engine.feature.delay;

import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.storage.ExpiringId;
import dev.waypost.engine.storage.ExpiringIdSet;
import dev.waypost.engine.storage.IdTable;
import dev.waypost.store.codec.Encoder;
import java.util.function.LongSupplier;

/**
 * Cancels delayed messages without an index of them: a cancelled id is remembered until its messages fall due, and
 * they are dropped then. A message that is delayed after the cancellation has a higher sequence number, and is
 * kept.
 */
final class DelayCancellations {
    private static final long RELEASED = 1;
    /** Old cancellations are swept faster than new ones arrive, so at most about half have outlived their use. */
    private static final int SWEPT_PER_CANCELLATION = 2;

    private final DelayedIdSketch ids;
    private final ExpiringIdSet cancelled;
    private final LongSupplier firedUpToMillis;
    private long lastSweptHostId;

    DelayCancellations(DelayedIdSketch ids, ExpiringIdSet cancelled, LongSupplier firedUpToMillis) {
        this.ids = ids;
        this.cancelled = cancelled;
        this.firedUpToMillis = firedUpToMillis;
    }

    /** Refuses a cancellation unless the host has room for this many more ids. */
    void checkRoom(long hostId, long count) {
        // The other hosts are swept in turn, or a host that cancels no more would keep its room for ever.
        lastSweptHostId = cancelled.hostAfter(lastSweptHostId);
        for (int i = 0; i < SWEPT_PER_CANCELLATION; i++) {
            cancelled.sweep(hostId, firedUpToMillis);
            cancelled.sweep(lastSweptHostId, firedUpToMillis);
        }
        cancelled.requireRoom(hostId, count, 0, "cancel another message");
    }

    boolean isEmpty() {
        return cancelled.isEmpty();
    }

    /** Returns false if no delayed message can have this id. */
    boolean cancel(long hostId, IdHash id) {
        long untilMillis = ids.allDueByMillis(id);
        boolean mayMatter = untilMillis > firedUpToMillis.getAsLong();
        if (mayMatter) {
            cancelled.add(hostId, new ExpiringId(id, ids.nextNumber(), untilMillis), true);
        }
        return mayMatter;
    }

    /** Makes one message's timer do nothing, because an operator has cancelled or released the message. */
    void disableTimer(long hostId, long address, long dueAtMillis, boolean cancel) {
        cancelled.add(hostId, new ExpiringId(idOf(address), cancel ? 0 : RELEASED, dueAtMillis + 1), true);
    }

    boolean wasReleased(long address) {
        return cancelled.find(idOf(address)) == RELEASED;
    }

    boolean isTimerDisabled(long address) {
        return !isEmpty() && cancelled.find(idOf(address)) != IdTable.ABSENT;
    }

    boolean isCancelled(IdHash id, long number) {
        return number < cancelled.find(id);
    }

    private static IdHash idOf(long address) {
        return IdHash.of(new Encoder().number(0).number(address).toByteArray());
    }
}
