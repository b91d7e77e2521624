package dev.waypost.cluster.folder;

import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.checkpoint.CheckpointPin;
import dev.waypost.store.checkpoint.Checkpointer;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Sends a snapshot. The receiver first lists the files that it has. The sender then sends the mark, and for each file
 * of a fresh checkpoint the name, the size and, unless the receiver has the file, the bytes.
 */
public final class SnapshotSender {
    static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final int FRAME_BYTES = 256 << 10;

    private SnapshotSender() {}

    /**
     * Blocks. The journal of the checkpointer's store must have reached the mark.
     *
     * @param isCurrent whether that store is still open, so that no later store can have changed the files
     */
    public static void send(PeerLink link, SnapshotMark mark, Checkpointer checkpointer, BooleanSupplier isCurrent)
            throws IOException {
        Set<SnapshotFile> receiverHas = Set.copyOf(new Decoder(link.receive(TIMEOUT)).list(SnapshotFile::read));
        link.send(mark.write().toByteArray());
        try (CheckpointPin pin = checkpointer.pin()) {
            pin.copyTo((name, sizeBytes, content) -> {
                SnapshotFile file = new SnapshotFile(name, sizeBytes);
                link.send(file.write(new Encoder()).toByteArray());
                for (long left = receiverHas.contains(file) ? 0 : sizeBytes; left > 0; left -= FRAME_BYTES) {
                    link.sendAndWait(TIMEOUT, content.readNBytes(FRAME_BYTES));
                }
            });
        }
        if (isCurrent.getAsBoolean()) {
            // An empty frame confirms that the snapshot is complete and valid.
            link.sendAndWait(TIMEOUT);
        }
    }
}
