package dev.waypost.engine.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.engine.api.message.MessageProperty;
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
public record UnreadableMessage(Extent blob, @Nullable Message head) {
    /** Blocks on the disk, so it is not for the engine's thread. */
    public static UnreadableMessage read(Extent blob, BlobReader blobs) {
        try {
            Message head = Message.withoutBody(blobs.readUnchecked(blob));
            // These are decoded lazily, and must not fail later.
            var unused = Arrays.asList(
                    head.properties().bytes(MessageProperty.MESSAGE_ID), head.annotations(), head.exchange());
            return new UnreadableMessage(blob, head);
        } catch (RuntimeException garbled) {
            return new UnreadableMessage(blob, null);
        }
    }

    /** Where it seems to be bound for, if it is a delayed message. */
    public MessageAnnotations.@Nullable PendingRoute pendingRoute() {
        return head == null ? null : head.annotations().pendingRoute();
    }

    /** Its ref, and its id if it seems to have one. */
    public String name() {
        byte[] id = head == null ? null : head.properties().bytes(MessageProperty.MESSAGE_ID);
        return "message " + blob.address() + (id == null ? "" : " (id '" + new String(id, UTF_8) + "')");
    }
}
