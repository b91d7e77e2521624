package dev.waypost.store.checkpoint;

import dev.waypost.store.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Consumer;

/** A checkpoint's encoded facts, in chunks, because a nearly full heap has no room for one long array. */
final class EncodedFacts {
    private static final int PIECE_BYTES = 128 << 10;

    /** Each part passes its chunks to the reader that it is given. */
    private final List<Consumer<Consumer<byte[]>>> parts = new ArrayList<>();

    private final Encoder open = new Encoder();
    private final Encoder one = new Encoder();

    void add(Snapshot.Item fact) {
        encode(fact, this::keep);
    }

    /** Adds facts that are encoded anew each time they are read, and take no memory in between. */
    void addUnencoded(Iterable<Snapshot.Item> facts) {
        closePiece(this::keep);
        parts.add(reader -> facts.forEach(fact -> encode(fact, reader)));
    }

    long sizeBytes() {
        LongSummaryStatistics pieces = new LongSummaryStatistics();
        forEachPiece(piece -> pieces.accept(piece.length));
        return pieces.getSum();
    }

    void forEachPiece(Consumer<byte[]> reader) {
        closePiece(this::keep);
        parts.forEach(part -> part.accept(reader));
        closePiece(reader);
    }

    /** Small chunks are joined, so that each is not a write of its own. */
    private void keep(byte[] piece) {
        parts.add(reader -> {
            open.raw(piece);
            closePieceIfFull(reader);
        });
    }

    private void encode(Snapshot.Item fact, Consumer<byte[]> whenFull) {
        fact.writeTo(one.clear());
        open.number(fact.code()).nested(one);
        closePieceIfFull(whenFull);
    }

    private void closePieceIfFull(Consumer<byte[]> reader) {
        if (open.size() >= PIECE_BYTES) {
            closePiece(reader);
        }
    }

    private void closePiece(Consumer<byte[]> reader) {
        if (open.size() > 0) {
            byte[] piece = open.toByteArray();
            open.clear();
            reader.accept(piece);
        }
    }
}
