package dev.waypost.engine.lease;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.index.IndexEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message that is on its way to a node, as a reference to its blob, so that its body is not stored again.
 *
 * @param deliveryHeaders the values that the delivery gave to the broker's own headers; null if it changed nothing
 */
record MessageReference(IndexEntry entry, @Nullable FieldTable deliveryHeaders) {
    private static final List<String> DELIVERY_HEADERS = List.of(Event.DELIVERY_COUNT_HEADER, Event.RECEIPT_HEADER);

    static MessageReference of(IndexEntry entry, Message stored, Message sent) {
        return new MessageReference(
                entry, sent == stored ? null : copyDeliveryHeaders(sent.headers(), FieldTable.EMPTY));
    }

    static MessageReference read(Decoder in) {
        return new MessageReference(IndexEntry.read(in), in.optional(table -> FieldTable.ofChecked(table.bytes())));
    }

    void writeTo(Encoder out) {
        entry.writeTo(out);
        out.optional(deliveryHeaders, (headers, table) -> table.bytes(headers.bytes()));
    }

    /** The message as it was sent, given the content of its blob. */
    Message asSent(Message stored) {
        return deliveryHeaders == null
                ? stored
                : stored.withHeaders(copyDeliveryHeaders(deliveryHeaders, stored.headers()));
    }

    private static FieldTable copyDeliveryHeaders(FieldTable from, FieldTable to) {
        FieldTable result = to;
        for (String name : DELIVERY_HEADERS) {
            FieldValue value = from.get(name);
            result = value == null ? result.without(name) : result.with(name, value);
        }
        return result;
    }
}
