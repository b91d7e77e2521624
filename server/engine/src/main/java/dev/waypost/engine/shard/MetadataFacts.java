package dev.waypost.engine.shard;

import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.function.BiConsumer;

/** Facts about the metadata as they travel: each with its code and its length. */
public final class MetadataFacts {
    private static final int CHUNK_BYTES = 64 << 10;

    private MetadataFacts() {}

    public static void forEach(ByteBuffer facts, BiConsumer<FactKind, byte[]> action) {
        for (Decoder in = new Decoder(WireStrings.copy(facts)); in.hasMore(); ) {
            action.accept(FactKind.of(in.smallNumber()), in.bytes());
        }
    }

    static void add(FactKind kind, Encoder fact, Encoder facts) {
        facts.number(kind.code()).nested(fact);
    }

    /** Takes as many as a shard can apply in one turn. */
    static ByteBuffer nextChunk(Iterator<Fact> remaining) {
        Encoder facts = new Encoder();
        Encoder scratch = new Encoder();
        while (remaining.hasNext() && facts.size() < CHUNK_BYTES) {
            Fact fact = remaining.next();
            fact.writeTo(scratch.clear());
            add(fact.kind(), scratch, facts);
        }
        return ByteBuffer.wrap(facts.toByteArray());
    }
}
