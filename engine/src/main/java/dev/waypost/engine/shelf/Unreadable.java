package dev.waypost.engine.shelf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Property;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import org.jspecify.annotations.Nullable;

/**
 * A live message that cannot be read intact.
 *
 * @param head what can be made of all but its body. It is unchecked, so any of it may be wrong
 */
public record Unreadable(Extent blob, @Nullable Message head) {
    /** Blocks. */
    public static Unreadable read(Extent blob, BlobReader blobs) {
        try {
            Message head = Message.withoutBody(blobs.readUnchecked(blob));
            var unused = head.properties().bytes(Property.MESSAGE_ID);
            return new Unreadable(blob, head);
        } catch (RuntimeException garbled) {
            return new Unreadable(blob, null);
        }
    }

    /** Its ref, and its id if it seems to have one. */
    public String name() {
        byte[] id = head == null ? null : head.properties().bytes(Property.MESSAGE_ID);
        return "message " + blob.address() + (id == null ? "" : " (id '" + new String(id, UTF_8) + "')");
    }
}
