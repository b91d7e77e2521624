package dev.waypost.cluster.folder;

import dev.waypost.cluster.log.Mark;
import dev.waypost.cluster.wire.Link;
import dev.waypost.store.checkpoint.Checkpoints;
import dev.waypost.store.checkpoint.Pin;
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
public final class Lender {
    static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int FRAME_BYTES = 256 << 10;

    private Lender() {}

    /**
     * Blocks. The journal of the checkpointer's store must have reached the mark.
     *
     * @param isCurrent whether that store is still open, so that no later store can have changed the files
     */
    public static void lend(Link link, Mark mark, Checkpoints checkpoints, BooleanSupplier isCurrent)
            throws IOException {
        Set<Held> held = Set.copyOf(new Decoder(link.receive(PATIENCE)).list(Held::read));
        link.send(mark.write().toByteArray());
        try (Pin pin = checkpoints.pin()) {
            pin.copyTo((name, sizeBytes, content) -> {
                Held file = new Held(name, sizeBytes);
                Encoder header = new Encoder();
                file.write(header);
                link.send(header.toByteArray());
                for (long left = held.contains(file) ? 0 : sizeBytes; left > 0; left -= FRAME_BYTES) {
                    link.sendAndWait(PATIENCE, content.readNBytes(FRAME_BYTES));
                }
            });
        }
        if (isCurrent.getAsBoolean()) {
            // An empty frame confirms that the snapshot is complete and valid.
            link.sendAndWait(PATIENCE);
        }
    }
}
