package dev.waypost.bus.internal.store.inbox;

import dev.waypost.bus.internal.input.Digest;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The inbox row that shows that one group has handled one message.
 *
 * <p>An id is unique only within its topic. The first topic that uses an id gets the row of the bare id, the only row
 * that version 1 of the tables knows, and is recorded in it. Any other topic gets a row for id and topic together.
 *
 * @param row the primary key
 * @param topic the key of the row for id and topic together; null if the marker counts for every topic
 */
public record InboxMarker(String row, @Nullable String topic) {
    /** The queue's name identifies the group, the environment, and with broadcast the instance. */
    public static InboxMarker ofId(String queue, Envelope envelope) {
        String source = envelope.header(Headers.SOURCE);
        String kind = source == null ? "id" : "id from " + source;
        return new InboxMarker(
                Digest.hex(queue, kind, envelope.id()), Digest.hex(queue, kind, envelope.id(), envelope.topic()));
    }

    public static InboxMarker ofBusinessKey(String queue, String key) {
        return new InboxMarker(Digest.hex(queue, "key", key), null);
    }
}
