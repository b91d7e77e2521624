package dev.waypost.http.gateway;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An ack or a nack of leased messages.
 *
 * @param error null for an ack
 * @param delayMillis null for the delay of the queue's retry policy
 */
record Settlement(
        Pull.Owner owner,
        List<String> receipts,
        @Nullable String error,
        @Nullable Long delayMillis) {
    static Settlement read(Decoder in) {
        return new Settlement(
                new Pull.Owner(in.text(), in.text(), in.text()),
                in.list(Decoder::text),
                in.optional(Decoder::text),
                in.optional(Decoder::number));
    }

    Encoder write() {
        return new Encoder()
                .text(owner.user())
                .text(owner.virtualHost())
                .text(owner.queue())
                .list(receipts, (receipt, out) -> out.text(receipt))
                .optionalText(error)
                .optional(delayMillis, (millis, out) -> out.number(millis));
    }

    Settlement of(List<String> some) {
        return new Settlement(owner, some, error, delayMillis);
    }

    CompletableFuture<?> applyTo(Pull pull, String receipt) {
        return error == null ? pull.ack(receipt) : pull.nack(receipt, error, delayMillis);
    }
}
