package dev.waypost.engine.topology;

import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.match.ExchangeType;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** An exchange as it was declared. */
public record ExchangeDeclaration(
        String name, ExchangeType type, boolean durable, boolean autoDelete, boolean internal, FieldTable arguments) {

    static ExchangeDeclaration read(Decoder in) {
        return new ExchangeDeclaration(
                in.text(),
                ExchangeType.named(in.text()),
                in.flag(),
                in.flag(),
                in.flag(),
                FieldTable.ofChecked(in.bytes()));
    }

    void writeTo(Encoder out) {
        out.text(name)
                .text(type.toString())
                .flag(durable)
                .flag(autoDelete)
                .flag(internal)
                .bytes(arguments.bytes());
    }
}
