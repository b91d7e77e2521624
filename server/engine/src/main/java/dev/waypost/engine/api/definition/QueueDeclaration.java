package dev.waypost.engine.api.definition;

import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** A queue as it was declared. An exclusive queue ends with its connection, so it is never durable. */
public record QueueDeclaration(
        String name, boolean durable, boolean exclusive, boolean autoDelete, FieldTable arguments) {
    public QueueDeclaration {
        durable &= !exclusive;
    }

    public static QueueDeclaration read(Decoder in) {
        return new QueueDeclaration(in.text(), in.flag(), in.flag(), in.flag(), FieldTable.ofChecked(in.bytes()));
    }

    public QueueDeclaration named(String newName) {
        return new QueueDeclaration(newName, durable, exclusive, autoDelete, arguments);
    }

    public void writeTo(Encoder out) {
        out.text(name).flag(durable).flag(exclusive).flag(autoDelete).bytes(arguments.bytes());
    }
}
