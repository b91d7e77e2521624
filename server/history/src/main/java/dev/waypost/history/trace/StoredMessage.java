package dev.waypost.history.trace;

import dev.waypost.engine.api.message.Message;
import dev.waypost.store.segment.Extent;

/** A message, and the blob that it was read from. */
public record StoredMessage(Extent blob, Message message) {
    public long origin() {
        return message.annotations().originalAddress(blob.address());
    }
}
