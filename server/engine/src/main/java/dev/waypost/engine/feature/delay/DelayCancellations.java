package dev.waypost.engine.feature.delay;

import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.storage.ExpiringId;
import dev.waypost.engine.storage.ExpiringIdSet;
import dev.waypost.engine.storage.IdTable;
import dev.waypost.store.codec.Encoder;
import java.util.Objects;
import java.util.function.LongSupplier;

/**
 * Cancels delayed messages without an index of them: a cancelled id is remembered until its messages fall due, and
 * they are dropped then. A message that is delayed after the cancellation has a higher sequence number, and is
 * kept.
 */
final class DelayCancellations {
    private static final long RELEASED = 1;
    /** More old cancellations are looked at than new ones arrive, so about half at most have outlived their use. */
    private static final int LOOKS_PER_CANCELLATION = 2;

    private final DelayedIdSketch ids;
    private final ExpiringIdSet cancelled;
    private final LongSupplier firedUpToMillis;
    private long lastTidiedHostId;

    DelayCancellations(DelayedIdSketch ids, ExpiringIdSet cancelled, LongSupplier firedUpToMillis) {
        this.ids = ids;
        this.cancelled = cancelled;
        this.firedUpToMillis = firedUpToMillis;
    }

    /** Refuses a cancellation unless the host has room for this many more ids. */
    void checkRoom(long hostId, long count) {
        tidy(hostId);
        tidyNextHost();
        cancelled.requireRoom(hostId, count, "cancel another message");
    }

    boolean isEmpty() {
        return cancelled.isEmpty();
    }

    /** Returns false if no delayed message can have this id. */
    boolean cancel(long hostId, IdHash id) {
        long untilMillis = ids.allDueByMillis(id);
        boolean mayMatter = untilMillis > firedUpToMillis.getAsLong();
        if (mayMatter) {
            cancelled.add(hostId, new ExpiringId(id, ids.nextNumber(), untilMillis));
        }
        return mayMatter;
    }

    /** Makes one message's timer do nothing, because an operator has cancelled or released the message. */
    void disableTimer(long hostId, long address, long dueAtMillis, boolean cancel) {
        cancelled.add(hostId, new ExpiringId(idOf(address), cancel ? 0 : RELEASED, dueAtMillis + 1));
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

    /** A host that cancels no more would otherwise keep its room for ever. */
    private void tidyNextHost() {
        lastTidiedHostId = Objects.requireNonNullElse(cancelled.hostIds().higher(lastTidiedHostId), 0L);
        tidy(lastTidiedHostId);
    }

    private void tidy(long hostId) {
        for (int i = 0; i < LOOKS_PER_CANCELLATION; i++) {
            ExpiringId oldest = cancelled.oldest(hostId);
            if (oldest == null) {
                return;
            }
            if (oldest.expiresAtMillis() > firedUpToMillis.getAsLong()) {
                cancelled.moveToEnd(hostId, oldest);
            } else {
                cancelled.forget(hostId, oldest);
            }
        }
    }
}
