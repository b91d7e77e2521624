package dev.waypost.engine.feature.twophase;

import dev.waypost.engine.api.message.IdHash;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** A client's id for a two-phase transaction, which is unique within one virtual host. */
public record TransactionId(long hostId, String text) {
    static TransactionId read(Decoder in) {
        return new TransactionId(in.number(), in.text());
    }

    Encoder writeTo(Encoder out) {
        return out.number(hostId).text(text);
    }

    IdHash idHash() {
        return IdHash.of(writeTo(new Encoder()).toByteArray());
    }
}
