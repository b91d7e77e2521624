package dev.waypost.engine.feature.twophase;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.admin.TransactionOutcome;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.runtime.EngineClock;
import dev.waypost.engine.storage.ExpiringId;
import dev.waypost.engine.storage.ExpiringIdSet;
import dev.waypost.engine.storage.IdExpiryTimer;
import dev.waypost.engine.storage.IdTable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Remembers recent commits and rollbacks, so that repeating a decision is harmless and reversing it is refused. */
final class RecentDecisions {
    static final String SETTING = "max-decisions";

    private static final long KEPT_MILLIS = Duration.ofDays(1).toMillis();
    /** Applies while a host has used more than three quarters of the room that is open to it. */
    private static final long KEPT_WHEN_CROWDED_MILLIS = Duration.ofHours(1).toMillis();
    /** The user's hash and the outcome's bit together fill the value that the table keeps for an id. */
    private static final int USER_BITS = 41;

    private final ExpiringIdSet decided;
    private final EngineClock clock;
    private final IdExpiryTimer expiry;

    RecentDecisions(EngineContext context, ExpiringIdSet decided) {
        this.decided = decided;
        decided.limitTo(SETTING, context.limits.maxDecisions());
        this.clock = context.clock;
        this.expiry = new IdExpiryTimer(decided, clock, context.startup, KEPT_MILLIS - KEPT_WHEN_CROWDED_MILLIS);
    }

    @Nullable
    Decision find(TransactionId id) {
        long value = decided.find(id.idHash());
        return value == IdTable.ABSENT
                ? null
                : new Decision(
                        (value & 1) == 1 ? TransactionOutcome.COMMITTED : TransactionOutcome.ROLLED_BACK, value >>> 1);
    }

    /** Refuses a new transaction id unless the host has room for this many more decisions. */
    void checkRoom(long hostId, long count) {
        expiry.hurryIfCrowded(hostId);
        decided.requireRoom(hostId, count, 0, "take another '" + PrepareHeaders.ID + "' id");
    }

    void remember(TransactionId id, TransactionOutcome outcome, String user) {
        long value = hashOf(user) << 1 | (outcome == TransactionOutcome.COMMITTED ? 1 : 0);
        long untilMillis = clock.nowMillis() + KEPT_MILLIS;
        decided.add(id.hostId(), new ExpiringId(id.idHash(), value, untilMillis), true);
        expiry.schedule(id.hostId(), untilMillis);
    }

    private static long hashOf(String user) {
        return IdHash.of(user.getBytes(UTF_8)).low() >>> (Long.SIZE - USER_BITS);
    }

    record Decision(TransactionOutcome outcome, long userHash) {
        boolean isBy(String user) {
            return userHash == hashOf(user);
        }
    }
}
