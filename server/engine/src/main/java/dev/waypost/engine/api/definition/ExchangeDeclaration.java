package dev.waypost.engine.api.definition;

import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** An exchange as it was declared. */
public record ExchangeDeclaration(
        String name, ExchangeType type, boolean durable, boolean autoDelete, boolean internal, FieldTable arguments) {

    public static ExchangeDeclaration read(Decoder in) {
        return new ExchangeDeclaration(
                in.text(),
                ExchangeType.named(in.text()),
                in.flag(),
                in.flag(),
                in.flag(),
                FieldTable.ofChecked(in.bytes()));
    }

    public void writeTo(Encoder out) {
        out.text(name)
                .text(type.toString())
                .flag(durable)
                .flag(autoDelete)
                .flag(internal)
                .bytes(arguments.bytes());
    }
}
