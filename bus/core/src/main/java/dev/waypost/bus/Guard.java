package dev.waypost.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waypost.bus.internal.codec.EnvelopeDecoder;
import dev.waypost.bus.internal.codec.EnvelopeEncoder;
import dev.waypost.bus.internal.store.BusTransactions;
import dev.waypost.bus.internal.store.sql.Database;
import dev.waypost.bus.internal.store.tcc.BranchId;
import dev.waypost.bus.internal.store.tcc.GuardRow;
import dev.waypost.bus.internal.store.tcc.GuardRow.State;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.jdbc.Transaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A participant in try, confirm, cancel. Each branch's try takes effect at most once, and is then followed by either
 * its confirm or its cancel, once.
 *
 * <pre>{@code
 * var guard = bus.guard("stock", Items.class, this::ship, this::putBack);
 *
 * guard.reserve(branch, connection -> setAside(connection, items));
 * }</pre>
 *
 * @param <T> what a try has reserved. It is stored as a payload would be, and given to the confirm or the cancel
 */
public final class Guard<T> {
    private static final int CONCURRENCY = 4;
    private static final Retry ENDING_RETRY = Retry.backOff(50, Duration.ofMillis(250), Duration.ofMinutes(30));

    private final String name;
    private final Class<T> type;
    private final BusTransactions transactions;
    private final Database database;
    private final EnvelopeEncoder encoder;
    private final EnvelopeDecoder decoder;

    /** Reserves, and returns what it has reserved. It throws to refuse. */
    @FunctionalInterface
    public interface Try<T, E extends Exception> {
        T run(Connection connection) throws E;
    }

    /** A confirm or a cancel. It cannot refuse: if it throws, it is rolled back and run again. */
    @FunctionalInterface
    public interface Ending<T> {
        void run(Connection connection, T reservation) throws Exception;
    }

    Guard(
            String name,
            Class<T> type,
            BusTransactions transactions,
            Database database,
            EnvelopeEncoder encoder,
            EnvelopeDecoder decoder) {
        this.name = BranchId.checkName(name);
        this.type = type;
        this.transactions = transactions;
        this.database = database;
        this.encoder = encoder;
        this.decoder = decoder;
    }

    /**
     * Runs a branch's try in this thread's transaction, or else in a new one. If this throws, that transaction can only
     * roll back. A repeat runs nothing, and returns what the first returned.
     *
     * @throws BranchCancelled if the branch's cancel came first, or its time-out is more than an hour past
     */
    public <E extends Exception> T reserve(String branch, Try<T, E> work) throws E {
        var id = BranchId.parse(branch, name);
        var reservation = new AtomicReference<T>();
        transactions.<E>inTransaction(transaction -> {
            try {
                reservation.set(reserve(transaction, id, work));
            } catch (Throwable e) {
                forbidCommit(transaction, id, e);
                throw e;
            }
        });
        return requireNonNull(reservation.get());
    }

    private <E extends Exception> T reserve(Transaction transaction, BranchId id, Try<T, E> work) throws E {
        var row = lock(transaction.connection(), id);
        if (row.state() == State.CANCELLED) {
            throw new BranchCancelled("The branch " + id + " has been cancelled");
        }
        if (row.state() != State.UNKNOWN) {
            return read(row.reservation());
        }
        if (row.isTooOldToTry()) {
            throw new BranchCancelled("The branch " + id + " timed out more than an hour ago");
        }
        T reserved = work.run(transactions.connectionForApplication(transaction));
        byte[] stored = write(requireNonNull(reserved, "A try must return what it has reserved, not null"));
        try {
            row.reserve(stored);
        } catch (SQLException e) {
            throw new BusException("Cannot store the reservation of branch " + id, e);
        }
        // A reservation that cannot be read back could never be confirmed or cancelled, so it fails the try.
        return read(stored);
    }

    /** Spring commits after a checked exception, and a half-made reservation would never be cancelled. */
    private static void forbidCommit(Transaction transaction, BranchId id, Throwable failure) {
        transaction.participant(id, () -> () -> {
            throw new BusException("The try of branch " + id + " failed, so its transaction cannot commit", failure);
        });
    }

    Subscription<byte[]> subscription(Ending<T> confirm, Ending<T> cancel) {
        return Subscription.to(BranchId.group(name) + ".confirm", byte[].class)
                .alsoTo(BranchId.group(name) + ".cancel")
                .group(BranchId.group(name))
                .concurrency(CONCURRENCY)
                .retry(ENDING_RETRY)
                .handle(delivery -> {
                    var id = BranchId.parse(new String(delivery.payload(), UTF_8), name);
                    boolean confirms = delivery.topic().equals(id.confirmTopic());
                    end(
                            delivery.connection(),
                            id,
                            confirms ? State.CONFIRMED : State.CANCELLED,
                            confirms ? confirm : cancel);
                });
    }

    private void end(Connection connection, BranchId id, State outcome, Ending<T> ending) throws Exception {
        var row = lock(connection, id);
        if (row.state() == outcome) {
            return;
        }
        if (row.state() == State.RESERVED) {
            ending.run(connection, read(row.reservation()));
        } else if (row.state() != State.UNKNOWN || outcome != State.CANCELLED) {
            throw new BusException("The branch " + id + " is " + row.state() + " here, so it cannot be " + outcome);
        }
        row.end(outcome);
    }

    private GuardRow lock(Connection connection, BranchId id) {
        try {
            return new GuardRow(database, connection, id);
        } catch (SQLException e) {
            throw new BusException("Cannot look up the branch " + id, e);
        }
    }

    private byte[] write(T reservation) {
        return encoder.body(BranchId.group(name), reservation);
    }

    private T read(byte[] stored) {
        @SuppressWarnings("unchecked") // It was read as that type.
        T reservation = (T) decoder.deserialize(
                new Envelope("", decoder.convention().routingKey(BranchId.group(name)), Map.of(), stored), type);
        return reservation;
    }
}
