package dev.waypost.engine.api.argument;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** What a consumer asked for when it subscribed. */
public record ConsumerOptions(
        boolean autoAck, boolean exclusive, long priority, ConsumerTimeout timeout, boolean receipts) {
    public static ConsumerOptions read(Decoder in) {
        return new ConsumerOptions(
                in.flag(),
                in.flag(),
                in.number(),
                new ConsumerTimeout(in.number(), in.optional(name -> ConsumerTimeout.Action.valueOf(name.text()))),
                in.flag());
    }

    public void writeTo(Encoder out) {
        out.flag(autoAck).flag(exclusive).number(priority).number(timeout.millis());
        out.optional(timeout.action(), (action, name) -> name.text(action.name()))
                .flag(receipts);
    }
}
