package dev.waypost.engine.lease;

import dev.waypost.engine.api.client.Request;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;
import java.util.List;
import java.util.stream.Stream;

/** A request that an open transaction has taken, in the form from which a new leader can replay it. */
sealed interface TransactionStep {
    static TransactionStep read(Decoder in) {
        return in.flag() ? new Published(IndexEntry.read(in), in.flag()) : new Settled(Request.Settle.read(in));
    }

    void writeTo(Encoder out);

    /** The entry is that of the message as the client sent it. */
    record Published(IndexEntry entry, boolean mandatory) implements TransactionStep {
        @Override
        public void writeTo(Encoder out) {
            entry.writeTo(out.flag(true));
            out.flag(mandatory);
        }
    }

    record Settled(Request.Settle settle) implements TransactionStep {
        @Override
        public void writeTo(Encoder out) {
            settle.writeTo(out.flag(false));
        }
    }

    /** The messages among some steps. */
    static Stream<IndexEntry> entriesOf(List<TransactionStep> steps) {
        return steps.stream().filter(Published.class::isInstance).map(step -> ((Published) step).entry());
    }
}
