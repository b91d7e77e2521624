package dev.waypost.engine.storage;

import dev.waypost.engine.api.shard.Envelope;
import dev.waypost.store.index.ElementLayout;
import dev.waypost.store.index.IndexEntry;

/** A message that waits to be taken by another shard, and what that shard is to do with it. */
public record OutboxEntry(Envelope envelope, IndexEntry message) {
    public static final ElementLayout<OutboxEntry> LAYOUT = new ElementLayout<>(
            Envelope.BYTES + IndexEntry.LAYOUT.sizeBytes(),
            (entry, out) -> IndexEntry.LAYOUT.write(entry.message, entry.envelope.writeTo(out)),
            in -> new OutboxEntry(Envelope.read(in), IndexEntry.LAYOUT.read(in)));
}
