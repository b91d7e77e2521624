package dev.waypost.engine.feature.twophase;

import dev.waypost.engine.api.view.CheckSchedule;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** The facts that change an open two-phase transaction. */
public final class PreparedTransactionFacts {
    private PreparedTransactionFacts() {}

    /** A message was added to the transaction, or opened it. */
    public record Prepared(TransactionId id, CheckSchedule checkSchedule, PreparedMessage message)
            implements StateChange<PreparedTransactionRegistry> {
        public static Prepared read(Decoder in) {
            return new Prepared(TransactionId.read(in), CheckSchedule.read(in), PreparedMessage.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            checkSchedule.writeTo(id.writeTo(out));
            message.writeTo(out);
        }

        @Override
        public void applyTo(PreparedTransactionRegistry preparedTransactions) {
            preparedTransactions.applyPrepared(id, checkSchedule, message);
        }
    }

    /** A check was due, and was counted. */
    public record TransactionChecked(TransactionId id, CheckSchedule checkSchedule)
            implements StateChange<PreparedTransactionRegistry> {
        public static TransactionChecked read(Decoder in) {
            return new TransactionChecked(TransactionId.read(in), CheckSchedule.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            checkSchedule.writeTo(id.writeTo(out));
        }

        @Override
        public void applyTo(PreparedTransactionRegistry preparedTransactions) {
            preparedTransactions.get(id).setCheckSchedule(checkSchedule);
        }
    }

    /** The transaction's next message was copied to {@value UndecidedQueue#NAME}. */
    public record CopiedToUndecided(TransactionId id, PreparedTransaction.UndecidedCopy copy)
            implements StateChange<PreparedTransactionRegistry> {
        public static CopiedToUndecided read(Decoder in) {
            return new CopiedToUndecided(TransactionId.read(in), PreparedTransaction.UndecidedCopy.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            copy.writeTo(id.writeTo(out));
        }

        @Override
        public void applyTo(PreparedTransactionRegistry preparedTransactions) {
            preparedTransactions.applyUndecidedCopy(id, copy);
        }
    }

    /** The transaction was decided, or its virtual host was deleted. */
    public record TransactionClosed(TransactionId id) implements StateChange<PreparedTransactionRegistry> {
        public static TransactionClosed read(Decoder in) {
            return new TransactionClosed(TransactionId.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            id.writeTo(out);
        }

        @Override
        public void applyTo(PreparedTransactionRegistry preparedTransactions) {
            preparedTransactions.applyClosed(id);
        }
    }
}
