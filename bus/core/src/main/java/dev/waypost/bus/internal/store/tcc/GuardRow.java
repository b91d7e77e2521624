package dev.waypost.bus.internal.store.tcc;

import static java.util.Objects.requireNonNull;

import dev.waypost.bus.internal.store.sql.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A participant's row for one branch. It is locked, so the branch's try, confirm and cancel run one at a time. */
public final class GuardRow {
    /** Counted from the branch's deadline at the earliest, so it covers every try that is not refused for its age. */
    private static final Duration RETENTION = Duration.ofDays(7);

    /** How far past its deadline a try is still taken, since the initiator's clock set that deadline. */
    private static final Duration CLOCK_ALLOWANCE = Duration.ofHours(1);

    private final Database database;
    private final Connection transaction;
    private final BranchId branch;
    private final State state;
    private final byte @Nullable [] reservation;
    private final long nowMillis;

    public enum State {
        UNKNOWN,
        RESERVED,
        CONFIRMED,
        CANCELLED
    }

    /** Locks the row, and first creates it if need be, since an absent row cannot be locked. */
    public GuardRow(Database database, Connection transaction, BranchId branch) throws SQLException {
        this.database = database;
        this.transaction = transaction;
        this.branch = branch;
        database.update(transaction, database.dialect().createRow("#guards", "branch"), branch.toString());
        try (var select = transaction.prepareStatement(
                database.sql("select state, reservation, :now from #guards where branch = ? for update"))) {
            select.setString(1, branch.toString());
            try (var row = select.executeQuery()) {
                if (!row.next()) {
                    throw new SQLException("The row of branch " + branch + " was cleaned away as it was being locked");
                }
                String name = row.getString(1);
                state = name == null ? State.UNKNOWN : State.valueOf(name);
                reservation = row.getBytes(2);
                nowMillis = row.getLong(3);
            }
        }
    }

    public State state() {
        return state;
    }

    public byte[] reservation() {
        return requireNonNull(reservation);
    }

    public boolean isTooOldToTry() {
        return nowMillis > branch.deadlineMillis() + CLOCK_ALLOWANCE.toMillis();
    }

    /** A reserved row has no expiry. */
    public void reserve(byte[] reserved) throws SQLException {
        change(State.RESERVED, "reservation", reserved);
    }

    public void end(State outcome) throws SQLException {
        change(outcome, "expires_at", Math.max(nowMillis, branch.deadlineMillis()) + RETENTION.toMillis());
    }

    private void change(State next, String column, Object value) throws SQLException {
        String update = "update #guards set state = ?, " + column + " = ? where branch = ?";
        if (database.update(transaction, update, next.name(), value, branch.toString()) != 1) {
            throw new SQLException("The transaction of branch " + branch + " was rolled back while it ran");
        }
    }
}
