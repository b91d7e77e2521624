package dev.waypost.history.story;

import dev.waypost.engine.message.Message;
import dev.waypost.store.segment.Extent;

/** A message, and the blob that it was read from. */
public record Stored(Extent blob, Message message) {
    public long origin() {
        return message.notes().originOr(blob.address());
    }
}
