package dev.waypost.bus.internal.ledger;

import dev.waypost.bus.internal.transport.Digest;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import org.jspecify.annotations.Nullable;

/**
 * What stands in the inbox for one message of one group.
 *
 * <p>An id counts for its topic alone. The first topic to come with an id gets the row of the id itself, which is the
 * only one that version 1 of the tables knows, and says there which topic it is. Any other gets a row of its own.
 *
 * @param row the primary key
 * @param topic the row that this id has on this topic; null if the marker counts for every topic
 */
public record Marker(String row, @Nullable String topic) {
    /** A queue stands for its group, for its environment, and with broadcast for its instance. */
    public static Marker ofId(String queue, Envelope envelope) {
        String source = envelope.header(Headers.SOURCE);
        String kind = source == null ? "id" : "id from " + source;
        return new Marker(
                Digest.hex(queue, kind, envelope.id()), Digest.hex(queue, kind, envelope.id(), envelope.topic()));
    }

    public static Marker ofBusinessKey(String queue, String key) {
        return new Marker(Digest.hex(queue, "key", key), null);
    }
}
