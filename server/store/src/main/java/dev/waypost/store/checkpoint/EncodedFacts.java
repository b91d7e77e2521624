package dev.waypost.store.checkpoint;

import dev.waypost.store.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Consumer;

/** A checkpoint's encoded facts, in chunks, because a nearly full heap has no room for one long array. */
final class EncodedFacts {
    private static final int CHUNK_BYTES = 128 << 10;

    /** Each part passes its chunks to the reader that it is given. */
    private final List<Consumer<Consumer<byte[]>>> parts = new ArrayList<>();

    private final Encoder openChunk = new Encoder();
    private final Encoder factBuffer = new Encoder();

    void add(Snapshot.Item fact) {
        encode(fact, this::keep);
    }

    /** Adds facts that are encoded anew each time they are read, and take no memory in between. */
    void addUnencoded(Iterable<Snapshot.Item> facts) {
        closeChunk(this::keep);
        parts.add(reader -> facts.forEach(fact -> encode(fact, reader)));
    }

    long sizeBytes() {
        LongSummaryStatistics chunks = new LongSummaryStatistics();
        forEachChunk(chunk -> chunks.accept(chunk.length));
        return chunks.getSum();
    }

    void forEachChunk(Consumer<byte[]> reader) {
        closeChunk(this::keep);
        parts.forEach(part -> part.accept(reader));
        closeChunk(reader);
    }

    /** Small chunks are joined, so that each is not a write of its own. */
    private void keep(byte[] chunk) {
        parts.add(reader -> {
            openChunk.raw(chunk);
            closeChunkIfFull(reader);
        });
    }

    private void encode(Snapshot.Item fact, Consumer<byte[]> whenFull) {
        fact.writeTo(factBuffer.clear());
        openChunk.number(fact.code()).nested(factBuffer);
        closeChunkIfFull(whenFull);
    }

    private void closeChunkIfFull(Consumer<byte[]> reader) {
        if (openChunk.size() >= CHUNK_BYTES) {
            closeChunk(reader);
        }
    }

    private void closeChunk(Consumer<byte[]> reader) {
        if (openChunk.size() > 0) {
            byte[] chunk = openChunk.toByteArray();
            openChunk.clear();
            reader.accept(chunk);
        }
    }
}
