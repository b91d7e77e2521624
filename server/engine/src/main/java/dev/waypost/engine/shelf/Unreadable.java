package dev.waypost.engine.shelf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.engine.message.Property;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A live message that cannot be read intact.
 *
 * @param head the message without its body, if that much can be decoded. No checksum covers it, so any of it may be
 *     wrong
 */
public record Unreadable(Extent blob, @Nullable Message head) {
    /** Blocks on the disk, so it is not for the engine's thread. */
    public static Unreadable read(Extent blob, BlobReader blobs) {
        try {
            Message head = Message.withoutBody(blobs.readUnchecked(blob));
            // These are decoded lazily, and must not fail later.
            var unused = Arrays.asList(head.properties().bytes(Property.MESSAGE_ID), head.notes(), head.exchange());
            return new Unreadable(blob, head);
        } catch (RuntimeException garbled) {
            return new Unreadable(blob, null);
        }
    }

    /** Where it seems to be bound for, if it is a delayed message. */
    public Notes.@Nullable Hold hold() {
        return head == null ? null : head.notes().hold();
    }

    /** Its ref, and its id if it seems to have one. */
    public String name() {
        byte[] id = head == null ? null : head.properties().bytes(Property.MESSAGE_ID);
        return "message " + blob.address() + (id == null ? "" : " (id '" + new String(id, UTF_8) + "')");
    }
}
