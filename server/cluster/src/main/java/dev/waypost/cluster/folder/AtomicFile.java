package dev.waypost.cluster.folder;

import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.Checksum;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.disk.StoreException;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A small checksummed file that holds one value, and is replaced atomically. */
record AtomicFile<T>(String name, Function<Decoder, T> reader, Function<T, Encoder> writer) {
    static final AtomicFile<NodeIdentity> IDENTITY =
            new AtomicFile<>(ClusterSettings.IDENTITY_FILE, NodeIdentity::read, NodeIdentity::write);

    /** In the folder of a snapshot. */
    static final AtomicFile<SnapshotMark> MARK =
            new AtomicFile<>("snapshot-mark", SnapshotMark::read, SnapshotMark::write);

    @Nullable
    T read(Disk disk) {
        if (!disk.list().contains(name)) {
            return null;
        }
        try (DiskFile file = disk.open(name)) {
            long[] header = FileFormat.CLUSTER.readHeader(file);
            byte[] body = file.read(FileFormat.HEADER_BYTES, Math.toIntExact(header[0]))
                    .array();
            if (header[1] != Checksum.of(0, body, 0, body.length)) {
                throw StoreException.damaged(file, FileFormat.HEADER_BYTES, "its content fails the checksum");
            }
            return reader.apply(new Decoder(body));
        }
    }

    void write(Disk disk, T value) {
        byte[] body = writer.apply(value).toByteArray();
        disk.writeAtomically(name, file -> {
            FileFormat.CLUSTER.writeHeader(file, body.length, Checksum.of(0, body, 0, body.length));
            file.write(FileFormat.HEADER_BYTES, ByteBuffer.wrap(body));
        });
    }
}
