package dev.waypost.engine.salvage;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Notes;
import dev.waypost.store.check.DamagedJournal;
import dev.waypost.store.index.Entry;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message that has been read from a damaged journal, with all of its body.
 *
 * @param parts the content of its body's parts, if it is split
 */
record Parcel(Message message, List<byte[]> parts) {
    /** Null if the message or any part of it is damaged or gone. */
    static @Nullable Parcel read(DamagedJournal journal, Entry entry) {
        byte[] stored = entry.address() == 0 ? null : journal.read(entry.extent());
        return stored == null ? null : withParts(journal, Message.ofStored(stored));
    }

    /** Only for a delayed message. */
    Notes.Hold hold() {
        return requireNonNull(message.notes().hold());
    }

    private static @Nullable Parcel withParts(DamagedJournal journal, Message message) {
        List<byte[]> parts = new ArrayList<>();
        for (Extent extent : message.notes().parts()) {
            byte[] part = journal.read(extent);
            if (part == null) {
                return null;
            }
            parts.add(part);
        }
        return new Parcel(message, parts);
    }
}
