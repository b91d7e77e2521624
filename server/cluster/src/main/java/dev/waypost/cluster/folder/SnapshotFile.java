package dev.waypost.cluster.folder;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/**
 * What a snapshot's sender says of one file. Every node has the same committed batches at the same addresses, so two
 * nodes' intact segments with the same name and size are interchangeable.
 *
 * @param isOffer the sender asks whether the receiver has the file; otherwise the bytes and their checksum follow
 */
record SnapshotFile(String name, long sizeBytes, boolean isOffer) {
    static SnapshotFile read(Decoder in) {
        return new SnapshotFile(in.text(), in.number(), in.flag());
    }

    byte[] toBytes() {
        return new Encoder().text(name).number(sizeBytes).flag(isOffer).toByteArray();
    }
}
