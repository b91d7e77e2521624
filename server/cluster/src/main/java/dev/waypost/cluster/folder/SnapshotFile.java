package dev.waypost.cluster.folder;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/**
 * One file of a snapshot. Every node rolls the same journal at the same addresses, so two nodes' segments with the same
 * name and size are interchangeable.
 */
record SnapshotFile(String name, long sizeBytes) {
    static SnapshotFile read(Decoder in) {
        return new SnapshotFile(in.text(), in.number());
    }

    Encoder write(Encoder out) {
        return out.text(name).number(sizeBytes);
    }
}
