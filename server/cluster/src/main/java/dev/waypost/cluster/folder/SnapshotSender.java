package dev.waypost.cluster.folder;

import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.checkpoint.CheckpointPin;
import dev.waypost.store.checkpoint.Checkpointer;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.zip.CRC32C;

/**
 * Sends a snapshot: the mark, and then the files of a fresh checkpoint. Each complete segment is offered first, in case
 * the receiver has it. The store verifies every file before it is sent, and repairs it from the other nodes.
 */
public final class SnapshotSender implements CheckpointPin.Copier {
    static final Duration TIMEOUT = Duration.ofMinutes(1);

    private static final int FRAME_BYTES = 256 << 10;

    private final PeerLink link;

    private SnapshotSender(PeerLink link) {
        this.link = link;
    }

    /**
     * Blocks. The journal of the checkpointer's store must have reached the mark.
     *
     * @param isValid asked at the end; without it, the receiver does not use the snapshot
     */
    public static void send(PeerLink link, SnapshotMark mark, Checkpointer checkpointer, BooleanSupplier isValid)
            throws IOException {
        link.send(mark.write().toByteArray());
        try (CheckpointPin pin = checkpointer.pin()) {
            pin.copyTo(new SnapshotSender(link));
        }
        if (isValid.getAsBoolean()) {
            // An empty frame confirms that the snapshot is complete and valid.
            link.sendAndWait(TIMEOUT);
        }
    }

    @Override
    public boolean has(String name, long sizeBytes) throws IOException {
        link.send(new SnapshotFile(name, sizeBytes, true).toBytes());
        return new Decoder(link.receive(TIMEOUT)).flag();
    }

    @Override
    public void copy(String name, long sizeBytes, InputStream content) throws IOException {
        link.send(new SnapshotFile(name, sizeBytes, false).toBytes());
        CRC32C crc = new CRC32C();
        for (long left = sizeBytes; left > 0; left -= FRAME_BYTES) {
            byte[] frame = content.readNBytes(FRAME_BYTES);
            crc.update(frame);
            link.sendAndWait(TIMEOUT, frame);
        }
        link.send(new Encoder().number(crc.getValue()).toByteArray());
    }
}
