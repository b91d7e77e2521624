package dev.waypost.engine.api.definition;

import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** Two bindings are the same if they differ only in the order of their arguments. */
public record Binding(String source, BindingDestination destination, String key, FieldTable arguments) {
    public Binding {
        arguments = arguments.sorted();
    }

    public static Binding read(Decoder in) {
        return new Binding(
                in.text(), new BindingDestination(in.flag(), in.text()), in.text(), FieldTable.ofChecked(in.bytes()));
    }

    public void writeTo(Encoder out) {
        out.text(source)
                .flag(destination.isQueue())
                .text(destination.name())
                .text(key)
                .bytes(arguments.bytes());
    }
}
