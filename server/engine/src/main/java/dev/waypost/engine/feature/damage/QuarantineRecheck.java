package dev.waypost.engine.feature.damage;

import dev.waypost.engine.api.fact.QueuedMessage;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.queue.CompressedLongSet;
import dev.waypost.engine.storage.UnreadableMessage;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.index.IndexListing;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of reading the first messages of a quarantine queue again.
 *
 * @param intact the messages that can be read now, each without its body
 * @param damaged the first message that still cannot
 */
record QuarantineRecheck(
        Map<QueuedMessage, Message> intact, @Nullable UnreadableMessage damaged) {
    private static final int MAX_MESSAGES = 1024;
    private static final int MAX_HEAD_BYTES = 1 << 20;

    /** Blocks on the disk, so it runs on a reading thread. */
    static QuarantineRecheck of(IndexListing<IndexEntry> readyIndex, CompressedLongSet holes, BlobReader blobs) {
        List<QueuedMessage> messages = new ArrayList<>();
        readyIndex.forEach(
                (offset, entry) -> {
                    if (!holes.contains(offset)) {
                        messages.add(new QueuedMessage(0, offset, entry));
                    }
                    return messages.size() < MAX_MESSAGES;
                },
                purgedMeanwhile -> {});
        Map<QueuedMessage, Message> intact = new LinkedHashMap<>();
        UnreadableMessage damaged = null;
        for (int i = 0, headBytes = 0; i < messages.size() && headBytes < MAX_HEAD_BYTES; i++) {
            Extent blob = messages.get(i).entry().extent();
            Message head = headIfIntact(blob, blobs);
            if (head != null) {
                intact.put(messages.get(i), head);
                headBytes += head.stored().length;
            } else if (damaged == null) {
                damaged = UnreadableMessage.read(blob, blobs);
            }
        }
        return new QuarantineRecheck(intact, damaged);
    }

    private static @Nullable Message headIfIntact(Extent blob, BlobReader blobs) {
        byte[] stored = blobs.readLive(List.of(blob)).get(blob.address());
        Message head = stored == null ? null : Message.withoutBody(ByteBuffer.wrap(stored));
        if (head == null) {
            return null;
        }
        List<Extent> parts = head.annotations().parts();
        return parts.stream().anyMatch(part -> blobs.readLive(List.of(part)).isEmpty()) ? null : head;
    }
}
