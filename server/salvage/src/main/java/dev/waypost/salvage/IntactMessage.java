package dev.waypost.salvage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageAnnotations;
import dev.waypost.salvage.check.CheckedJournal;
import dev.waypost.store.index.IndexEntry;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message that has been read from a damaged journal, with all of its body.
 *
 * @param parts the content of its body's parts, if it is split
 */
record IntactMessage(Message message, List<byte[]> parts) {
    /** Null if the message or any part of it is damaged or gone. */
    static @Nullable IntactMessage read(CheckedJournal journal, IndexEntry entry) {
        byte[] stored = entry.address() == 0 ? null : journal.read(entry.extent());
        if (stored == null) {
            return null;
        }
        Message message = Message.ofStored(stored);
        List<byte[]> parts = new ArrayList<>();
        for (Extent extent : message.annotations().parts()) {
            byte[] part = journal.read(extent);
            if (part == null) {
                return null;
            }
            parts.add(part);
        }
        return new IntactMessage(message, parts);
    }

    /** Only for a delayed message. */
    MessageAnnotations.PendingRoute pendingRoute() {
        return requireNonNull(message.annotations().pendingRoute());
    }
}
