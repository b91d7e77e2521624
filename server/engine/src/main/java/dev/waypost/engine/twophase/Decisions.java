package dev.waypost.engine.twophase;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.clock.Deadlines;
import dev.waypost.engine.clock.Schedule;
import dev.waypost.engine.id.Fingerprint;
import dev.waypost.engine.id.HostIds;
import dev.waypost.engine.id.IdTable;
import dev.waypost.engine.id.Remembered;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Remembers recent commits and rollbacks, so that repeating a decision is harmless and reversing it is refused. */
public final class Decisions {
    public static final String SETTING = "max-decisions";

    private static final long KEPT_MILLIS = Duration.ofDays(1).toMillis();
    /** Applies while a host has used more than three quarters of the room that is open to it. */
    private static final long KEPT_WHEN_CROWDED_MILLIS = Duration.ofHours(1).toMillis();
    /** Forgetting frees memory and nothing waits for it, so it is done for many at a time. */
    private static final long FORGET_LAG_MILLIS = 1000;
    /** The user's hash and the outcome's bit together fill the value that the table keeps for an id. */
    private static final int USER_BITS = 41;

    private final HostIds decided;
    private final Schedule schedule;
    /** By host. */
    private final Deadlines<Long> nextForgetting;

    public Decisions(HostIds decided, Schedule schedule) {
        this.decided = decided;
        this.schedule = schedule;
        this.nextForgetting = schedule.deadlines(this::forgetOld);
        decided.whenLoaded(nextForgetting::makeDue);
        decided.hostIds().forEach(nextForgetting::makeDue);
    }

    @Nullable
    Decision find(TransactionId id) {
        long value = decided.find(id.fingerprint());
        return value == IdTable.ABSENT
                ? null
                : new Decision((value & 1) == 1 ? Outcome.COMMITTED : Outcome.ROLLED_BACK, value >>> 1);
    }

    /** Refuses a new transaction id unless the host has room for this many more decisions. */
    void checkRoom(long hostId, long count) {
        forgetSoonIfCrowded(hostId);
        decided.requireRoom(hostId, count, "take another '" + Prepare.ID + "' id");
    }

    void remember(TransactionId id, Outcome outcome, String user) {
        long value = markOf(user) << 1 | (outcome == Outcome.COMMITTED ? 1 : 0);
        long untilMillis = schedule.nowMillis() + KEPT_MILLIS;
        decided.add(id.hostId(), new Remembered(id.fingerprint(), value, untilMillis));
        nextForgetting.bringForward(id.hostId(), untilMillis + FORGET_LAG_MILLIS);
        forgetSoonIfCrowded(id.hostId());
    }

    private void forgetSoonIfCrowded(long hostId) {
        if (isCrowded(hostId)) {
            nextForgetting.bringForward(hostId, schedule.nowMillis() + FORGET_LAG_MILLIS);
        }
    }

    /** Only so many go early as it takes to make room. */
    private void forgetOld(long hostId) {
        for (Remembered oldest = decided.oldest(hostId); oldest != null; oldest = decided.oldest(hostId)) {
            long endMillis = oldest.untilMillis() - (isCrowded(hostId) ? KEPT_MILLIS - KEPT_WHEN_CROWDED_MILLIS : 0);
            if (endMillis > schedule.nowMillis()) {
                nextForgetting.set(hostId, endMillis + FORGET_LAG_MILLIS);
                return;
            }
            decided.forget(hostId, oldest);
            if (schedule.isTurnOver()) {
                nextForgetting.makeDue(hostId);
                return;
            }
        }
    }

    private boolean isCrowded(long hostId) {
        return !decided.hasRoom(hostId, (decided.countIn(hostId) + 2) / 3);
    }

    private static long markOf(String user) {
        return Fingerprint.of(user.getBytes(UTF_8)).low() >>> (Long.SIZE - USER_BITS);
    }

    record Decision(Outcome outcome, long userMark) {
        boolean isBy(String user) {
            return userMark == markOf(user);
        }
    }
}
