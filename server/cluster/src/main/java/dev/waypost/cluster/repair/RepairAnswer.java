package dev.waypost.cluster.repair;

import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a {@link RepairRequest}. It travels as its length and then its bytes, since one piece may exceed a
 * frame.
 *
 * @param refusal null unless the node cannot tell now whether it has the pieces
 */
record RepairAnswer(Map<Long, byte[]> pieces, @Nullable String refusal) {
    static final Duration TIMEOUT = Duration.ofSeconds(10);

    private static final int FRAME_BYTES = 256 << 10;

    static RepairAnswer receive(PeerLink link) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(new Decoder(link.receive(TIMEOUT)).smallNumber());
        while (bytes.hasRemaining()) {
            bytes.put(link.receive(TIMEOUT));
        }
        Decoder in = new Decoder(bytes.array());
        Map<Long, byte[]> pieces = new HashMap<>();
        for (long left = in.number(); left > 0; left--) {
            pieces.put(in.number(), in.bytes());
        }
        return new RepairAnswer(pieces, in.optional(Decoder::text));
    }

    void send(PeerLink link) throws IOException {
        byte[] bytes = new Encoder()
                .list(
                        pieces.entrySet(),
                        (piece, out) -> out.number(piece.getKey()).bytes(piece.getValue()))
                .optionalText(refusal)
                .toByteArray();
        link.send(new Encoder().number(bytes.length).toByteArray());
        for (int at = 0; at < bytes.length; at += FRAME_BYTES) {
            link.sendAndWait(TIMEOUT, Arrays.copyOfRange(bytes, at, Math.min(at + FRAME_BYTES, bytes.length)));
        }
    }

    long sizeBytes() {
        return pieces.values().stream().mapToLong(piece -> piece.length).sum();
    }
}
