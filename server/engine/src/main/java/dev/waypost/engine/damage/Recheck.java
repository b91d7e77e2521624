package dev.waypost.engine.damage;

import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Numbers;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.shelf.Unreadable;
import dev.waypost.store.index.Entry;
import dev.waypost.store.index.Listing;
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
record Recheck(Map<Place, Message> intact, @Nullable Unreadable damaged) {
    private static final int MAX_MESSAGES = 1024;
    private static final int MAX_HEAD_BYTES = 1 << 20;

    /** Blocks on the disk, so it runs on a reading thread. */
    static Recheck of(Listing<Entry> line, Numbers holes, BlobReader blobs) {
        List<Place> places = new ArrayList<>();
        line.forEach(
                (offset, entry) -> {
                    if (!holes.contains(offset)) {
                        places.add(new Place(0, offset, entry));
                    }
                    return places.size() < MAX_MESSAGES;
                },
                purgedMeanwhile -> {});
        Map<Place, Message> intact = new LinkedHashMap<>();
        Unreadable damaged = null;
        for (int i = 0, headBytes = 0; i < places.size() && headBytes < MAX_HEAD_BYTES; i++) {
            Extent blob = places.get(i).entry().extent();
            Message head = headIfIntact(blob, blobs);
            if (head != null) {
                intact.put(places.get(i), head);
                headBytes += head.stored().length;
            } else if (damaged == null) {
                damaged = Unreadable.read(blob, blobs);
            }
        }
        return new Recheck(intact, damaged);
    }

    private static @Nullable Message headIfIntact(Extent blob, BlobReader blobs) {
        byte[] stored = blobs.readPresent(List.of(blob)).get(blob.address());
        Message head = stored == null ? null : Message.withoutBody(ByteBuffer.wrap(stored));
        return head != null
                        && head.notes().parts().stream()
                                .noneMatch(
                                        part -> blobs.readPresent(List.of(part)).isEmpty())
                ? head
                : null;
    }
}
