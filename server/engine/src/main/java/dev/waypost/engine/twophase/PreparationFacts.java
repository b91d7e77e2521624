package dev.waypost.engine.twophase;

import dev.waypost.engine.fact.Fact;
import dev.waypost.engine.fact.FactKind;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** The facts that change an open two-phase transaction. */
public final class PreparationFacts {
    private PreparationFacts() {}

    /** A message was added to the transaction, or opened it. */
    public record Prepared(TransactionId id, Preparation.Asking asking, PreparedMessage message)
            implements Fact<Preparations> {
        public static Prepared read(Decoder in) {
            return new Prepared(TransactionId.read(in), Preparation.Asking.read(in), PreparedMessage.read(in));
        }

        @Override
        public FactKind kind() {
            return FactKind.PREPARED;
        }

        @Override
        public void writeTo(Encoder out) {
            asking.writeTo(id.writeTo(out));
            message.writeTo(out);
        }

        @Override
        public void applyTo(Preparations preparations) {
            preparations.applyPrepared(id, asking, message);
        }
    }

    /** A check was due, and was counted. */
    public record Checked(TransactionId id, Preparation.Asking asking) implements Fact<Preparations> {
        public static Checked read(Decoder in) {
            return new Checked(TransactionId.read(in), Preparation.Asking.read(in));
        }

        @Override
        public FactKind kind() {
            return FactKind.PREPARATION_CHECKED;
        }

        @Override
        public void writeTo(Encoder out) {
            asking.writeTo(id.writeTo(out));
        }

        @Override
        public void applyTo(Preparations preparations) {
            preparations.get(id).setAsking(asking);
        }
    }

    /** The transaction's next message was copied to {@value UndecidedQueue#NAME}. */
    public record SetAside(TransactionId id, Preparation.Copy copy) implements Fact<Preparations> {
        public static SetAside read(Decoder in) {
            return new SetAside(TransactionId.read(in), Preparation.Copy.read(in));
        }

        @Override
        public FactKind kind() {
            return FactKind.PREPARED_SET_ASIDE;
        }

        @Override
        public void writeTo(Encoder out) {
            copy.writeTo(id.writeTo(out));
        }

        @Override
        public void applyTo(Preparations preparations) {
            preparations.applySetAside(id, copy);
        }
    }

    /** The transaction was decided, or its virtual host was deleted. */
    public record Closed(TransactionId id) implements Fact<Preparations> {
        public static Closed read(Decoder in) {
            return new Closed(TransactionId.read(in));
        }

        @Override
        public FactKind kind() {
            return FactKind.PREPARATION_CLOSED;
        }

        @Override
        public void writeTo(Encoder out) {
            id.writeTo(out);
        }

        @Override
        public void applyTo(Preparations preparations) {
            preparations.applyClosed(id);
        }
    }
}
