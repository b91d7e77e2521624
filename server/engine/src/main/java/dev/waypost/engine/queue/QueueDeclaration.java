package dev.waypost.engine.queue;

import dev.waypost.engine.field.FieldTable;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** A queue as it was declared. An exclusive queue ends with its connection, so it is never durable. */
public record QueueDeclaration(
        String name, boolean durable, boolean exclusive, boolean autoDelete, FieldTable arguments) {
    public QueueDeclaration {
        durable &= !exclusive;
    }

    static QueueDeclaration read(Decoder in) {
        return new QueueDeclaration(in.text(), in.flag(), in.flag(), in.flag(), FieldTable.ofChecked(in.bytes()));
    }

    public QueueDeclaration named(String newName) {
        return new QueueDeclaration(newName, durable, exclusive, autoDelete, arguments);
    }

    void writeTo(Encoder out) {
        out.text(name).flag(durable).flag(exclusive).flag(autoDelete).bytes(arguments.bytes());
    }
}
