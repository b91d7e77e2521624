package dev.waypost.engine.storage;

import dev.waypost.engine.runtime.DeadlineQueue;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.runtime.StartupTasks;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Removes the ids of an {@link ExpiringIdSet} as they expire, each scope's in order of arrival. */
public final class IdExpiryTimer {
    /** Removal only frees memory and nothing waits for it, so it lags, and takes many ids at a time. */
    private static final long LAG_MILLIS = 100;

    private static final int MAX_IDS_PER_STEP = 4096;

    private final ExpiringIdSet ids;
    private final EngineClock clock;
    private final long earlyMillis;
    /** By scope. */
    private final DeadlineQueue<Long> nextRemoval;

    /**
     * Resumes with the ids that the set holds.
     *
     * @param earlyMillis how much earlier ids may go while their scope is <em>crowded</em>, which is when it has used
     *     more than three quarters of the room that is open to it
     */
    public IdExpiryTimer(ExpiringIdSet ids, EngineClock clock, StartupTasks startup, long earlyMillis) {
        this.ids = ids;
        this.clock = clock;
        this.earlyMillis = earlyMillis;
        this.nextRemoval = clock.deadlines(this::removeExpired);
        ids.whenLoaded(nextRemoval::makeDue);
        startup.forEach(() -> ids.scopeIds().iterator(), nextRemoval::makeDue);
    }

    /** Call after adding an id. */
    public void schedule(long scopeId, long expiresAtMillis) {
        nextRemoval.bringForward(scopeId, expiresAtMillis + LAG_MILLIS);
        hurryIfCrowded(scopeId);
    }

    public void hurryIfCrowded(long scopeId) {
        if (isCrowded(scopeId, 0)) {
            nextRemoval.bringForward(scopeId, clock.nowMillis() + LAG_MILLIS);
        }
    }

    /** Call when a scope has been deleted. */
    public void cancel(long scopeId) {
        nextRemoval.clear(scopeId);
    }

    private void removeExpired(long scopeId) {
        List<ExpiringId> expired = new ArrayList<>();
        for (Iterator<ExpiringId> oldestFirst = ids.upcoming(scopeId).iterator(); oldestFirst.hasNext(); ) {
            ExpiringId id = oldestFirst.next();
            if (expired.size() == MAX_IDS_PER_STEP
                    || removableAtMillis(scopeId, id, expired.size()) > clock.nowMillis()) {
                break;
            }
            expired.add(id);
        }
        ids.remove(scopeId, expired);
        ExpiringId next = ids.oldest(scopeId);
        if (next != null) {
            nextRemoval.set(scopeId, removableAtMillis(scopeId, next, 0) + LAG_MILLIS);
        }
    }

    /** Only as many ids go early as it takes to make room. */
    private long removableAtMillis(long scopeId, ExpiringId id, int removedBefore) {
        return id.expiresAtMillis() - (isCrowded(scopeId, removedBefore) ? earlyMillis : 0);
    }

    private boolean isCrowded(long scopeId, int removed) {
        return earlyMillis > 0 && !ids.hasRoom(scopeId, (ids.countIn(scopeId) - removed + 2) / 3 - removed);
    }
}
